#!/usr/bin/env python3
"""Measures what recording costs, beside nsys and torch.profiler. turn_taking.py has the method."""

import argparse
import json
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scorecard import Scorecard
from turn_taking import CONTROLS, Player, take_turns

HERE = Path(__file__).parent
PEERS = ("nsys", "torch.profiler")
FLAGS = {
    "default": [],
    "--light": ["--light"],
    "--deep": ["--deep"],
    "before a stretch": ["--capture", "profiler-api"],
    "after a stretch": ["--capture", "signal"],
}
# What cupti_floor.cpp switches on.
FLOORS = {
    "CUPTI's records": "records",
    "CUPTI for the default": "records copies launches",
    "CUPTI for --light": "copies",
    "CUPTI after a stretch": "records copies launches stretch",
}
# The signals that take a variant through one stretch.
STRETCHES = dict.fromkeys(["after a stretch", "CUPTI after a stretch"], (signal.SIGUSR1, signal.SIGUSR2))


class Bench:
    def __init__(self, options: argparse.Namespace, folder: str) -> None:
        self.options = options
        self.folder = folder
        self.card = Scorecard()

    def record(self, name: str, *flags: str) -> list[str]:
        return [
            self.options.pinscope,
            "record",
            "-q",
            "-f",
            "--no-calibrate",
            "-o",
            f"{self.folder}/{name}",
            *flags,
            "--",
        ]

    def report(self, name: str) -> dict:
        return json.loads(
            subprocess.check_output([self.options.pinscope, "report", f"{self.folder}/{name}", "--format", "json"])
        )

    def command(self, name: str, file: str, program: list[str]) -> list[str]:
        if name in FLAGS:
            return self.record(file, *FLAGS[name]) + program
        if name in FLOORS:
            library = Path(self.options.floor).resolve()
            return ["env", f"CUDA_INJECTION64_PATH={library}", f"CUPTI_FLOOR={FLOORS[name]}", *program]
        if name == "nsys":
            return [self.options.nsys, "profile", "-t", "cuda", "-s", "none", "-o", f"{self.folder}/{file}", *program]
        return [*program, "profiler"] if name == "torch.profiler" else program

    def start(self, part: str, program: list[str], names: list[str]) -> dict[str, list[Player]]:
        numbers = range(self.options.processes)
        variants = {
            name: [Player(self.command(name, f"{part} {name} {number}", program)) for number in numbers]
            for name in [*CONTROLS, *names]
        }
        for name, players in variants.items():
            for player in players:
                player.answer()
            for order in STRETCHES.get(name, ()):
                for player in players:
                    player.process.send_signal(order)
                time.sleep(0.3)
                for player in players:
                    player.turn(3)
        return variants

    def measure(self, part: str, variants: dict[str, list[Player]], targets: dict[str, float | None]) -> None:
        print(part, flush=True)
        ratios = take_turns(variants, self.options.seconds * SHARES.get(part, 1), self.options.turn, PEERS)
        for name, players in variants.items():
            for player in players:
                player.dismiss(at_once=name not in FLAGS)  # The peers take minutes to write their files.
        for players in variants.values():
            for player in players:
                player.process.wait()
        for name, ratio in ratios.items():
            if name in PEERS:
                self.card.at_most(
                    f"{part}, default / {name}", ratios["default"].value / ratio.value, 1, f"peer: {ratio}"
                )
            elif target := targets[name]:
                self.card.at_most(f"{part}, {name}", ratio.value, target, f"± {ratio.error:.3f}")
            else:
                print(f"       {part}, {name}: {ratio}")
        name = next(iter(ratios))
        report = self.report(f"{part} {name} 0")
        self.card.at_most(f"{part}, records lost", report["source"]["lost_records"], 0)
        cost = report["recording"]["overhead"]
        untraced = variants[name][0].busy / ratios[name].value
        own = cost["measured_ns"] / untraced
        print(
            f"       its report's estimate: {1 + cost['estimated_ns'] / untraced:.3f}, of which the tracer {own:.3f}",
            flush=True,
        )

    def long_run(self) -> None:
        rounds = 2_000_000
        peak = int(subprocess.check_output([*self.record("long"), self.options.loop, str(rounds)]))
        added = peak - int(subprocess.check_output([self.options.loop, "1000"]))
        report = self.report("long")
        copies = sum(row["count"] for row in report["transfers"])
        events = copies + report["kernel_count"] + sum(call["count"] for call in report["recording"]["calls"])
        self.card.at_most("memory added to the process, MiB", added / 1024, 128, f"{events} events")
        self.card.at_most(
            "events lost", report["source"]["lost_records"] + 2 * rounds - copies - report["kernel_count"], 0
        )
        self.card.at_most("bytes on disk for each event", Path(self.folder, "long").stat().st_size / events, 24)


# By variant; a peer is to be beaten, and None has no target.
EVERYWHERE = {"before a stretch": 1.01, "after a stretch": 1.01, **dict.fromkeys(FLOORS), "nsys": None}
TARGETS: dict[str, dict[str, float | None]] = {
    "loop": {"default": None, "--light": None, **EVERYWHERE},
    "step": {"default": 1.07, "--light": 1.02, **EVERYWHERE, "torch.profiler": None},
    "generation": {"default": 1.10, "--light": 1.02, **EVERYWHERE},
    "table": {"--deep": 2.5},
}
# Of the time for a workload: these two are steadier, or have a wider margin.
SHARES = {"loop": 0.25, "table": 0.1}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--nsys", help="path of the nsys program; without it, no peer is run")
    parser.add_argument("--pinscope", default="build/bin/pinscope")
    parser.add_argument("--loop", default="build/tests/bin/tight_loop")
    parser.add_argument("--floor", default="build/tests/bin/libcupti_floor.so")
    parser.add_argument("--generation", default=str(HERE / "generation_step.py"))
    parser.add_argument("--seconds", type=float, default=90, help="for a workload")
    parser.add_argument("--turn", type=float, default=0.03, help="in seconds")
    parser.add_argument("--processes", type=int, default=2, help="for a variant: two or more")
    parser.add_argument("--without", default="", help="variants to leave out, with commas between them")
    parser.add_argument("--parts", default="loop,step,generation,table,long")
    options = parser.parse_args()
    programs = {
        "loop": [options.loop],
        "step": [sys.executable, str(HERE / "training_step.py")],
        "generation": [sys.executable, options.generation],
        "table": [sys.executable, str(HERE / "table_step.py")],
    }
    left_out = [*options.without.split(","), *(() if options.nsys else PEERS)]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, folder)
        for part, program in programs.items():
            if part in options.parts:
                names = [name for name in TARGETS[part] if name not in left_out]
                bench.measure(part, bench.start(part, program, names), TARGETS[part])
        if "long" in options.parts:
            bench.long_run()
    return bench.card.exit_status()


if __name__ == "__main__":
    sys.exit(main())
