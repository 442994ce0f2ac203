#!/usr/bin/env python3
"""Measures what recording costs, beside nsys and torch.profiler.

On a shared host a step's time drifts by a tenth within a second, so whole runs cannot be compared. Here every
variant is a process of its own, all are alive at once, and they take short turns in random order, on the same
cores. A figure is the geometric mean, over the rounds, of a variant's turn over that of the untraced processes.
Two of those are held against each other as well, which shows what the method can resolve.
"""

import argparse
import contextlib
import json
import math
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from scorecard import Scorecard

HERE = Path(__file__).parent
PEERS = ("nsys", "torch.profiler")
CONTROLS = ("untraced", "untraced again")
# What cupti_floor.cpp switches on.
FLOORS = {
    "CUPTI's records": "records",
    "CUPTI for the default": "records copies launches",
    "CUPTI for --light": "copies",
    "CUPTI after a stretch": "records copies launches",
}
# The signals that take a variant through one stretch.
STRETCHES = {"after a stretch": (signal.SIGUSR1, signal.SIGUSR2), "CUPTI after a stretch": (signal.SIGUSR2,)}


@dataclass
class Ratio:
    value: float
    error: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ± {self.error:.3f}"


class Variant:
    def __init__(self, command: list[str]) -> None:
        self.command = command
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1, start_new_session=True
        )
        self.pid = 0
        self.times: list[int] = []
        self.busy = 0

    def answer(self) -> int:
        for line in self.process.stdout:
            if line.startswith("TURN"):
                self.pid = int(line.split()[2])
                return int(line.split()[1])
        sys.exit(f"{self.command} ended early")

    def turn(self, steps: int) -> int:
        self.process.stdin.write(f"{steps}\n")
        step_time = self.answer()
        self.busy += step_time * (steps + 1)
        return step_time

    def bind(self, cores: list[int]) -> None:
        """The threads that feed the GPU. A tracer's own go wherever there is room."""
        for task in Path(f"/proc/{self.pid}/task").iterdir():
            with contextlib.suppress(OSError):
                if int(task.name) == self.pid:
                    os.sched_setaffinity(self.pid, cores[:1])
                elif "autograd" in (task / "comm").read_text():
                    os.sched_setaffinity(int(task.name), cores[1:])

    def end(self, at_once: bool) -> None:
        if at_once:  # The peers take minutes to write their files, and the floor has none.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
                os.kill(self.pid, signal.SIGKILL)
        self.process.stdin.close()
        self.process.wait()


def ratio_of(times: list[int], bases: list[float]) -> Ratio:
    logs = [math.log(taken / base) for taken, base in zip(times, bases, strict=False)]
    value = math.exp(statistics.mean(logs))
    return Ratio(value, value * statistics.stdev(logs) / math.sqrt(len(logs)))


def take_turns(variants: dict[str, Variant], seconds: float, turn_seconds: float) -> dict[str, Ratio]:
    allowed = sorted(os.sched_getaffinity(0))
    for variant in variants.values():
        variant.turn(3)
        variant.bind([allowed[len(allowed) // 4], allowed[len(allowed) // 2]])
    steps = max(1, round(turn_seconds * 1e9 / variants["untraced"].turn(10)))
    start = time.monotonic()
    while (passed := time.monotonic() - start) < seconds:
        # The peers are far dearer, so fewer rounds tell them apart.
        names = [name for name in variants if name not in PEERS or passed < seconds / 3]
        for name in random.sample(names, len(names)):
            variants[name].times.append(variants[name].turn(steps))
    first, second = (variants[name].times for name in CONTROLS)
    bases = [math.sqrt(one * other) for one, other in zip(first, second, strict=True)]
    print(f"  {len(bases)} rounds of {steps} steps of {statistics.median(bases) / 1000:.1f} µs")
    print(f"  untraced / untraced: {ratio_of(second, first)}")
    return {name: ratio_of(variant.times, bases) for name, variant in variants.items() if name not in CONTROLS}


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

    def start(self, part: str, program: list[str], names: list[str]) -> dict[str, Variant]:
        nsys = [
            self.options.nsys,
            "profile",
            "-t",
            "cuda",
            "-s",
            "none",
            "-f",
            "true",
            "-o",
            f"{self.folder}/{part}-peer",
        ]
        floor = f"CUDA_INJECTION64_PATH={Path(self.options.floor).resolve()}"
        commands = {
            **{name: ["env", floor, f"CUPTI_FLOOR={words}", *program] for name, words in FLOORS.items()},
            "default": self.record(part) + program,
            "--light": self.record(f"{part}-light", "--light") + program,
            "--deep": self.record(part, "--deep") + program,
            "before a stretch": self.record(f"{part}-idle", "--capture", "profiler-api") + program,
            "after a stretch": self.record(f"{part}-paused", "--capture", "signal") + program,
            "nsys": nsys + program,
            "torch.profiler": [*program, "profiler"],
        }
        return {name: Variant(commands.get(name, program)) for name in [*CONTROLS, *names]}

    def measure(self, part: str, variants: dict[str, Variant], targets: dict[str, float | None]) -> None:
        print(part, flush=True)
        for name, orders in STRETCHES.items():
            for order in orders if name in variants else ():
                variants[name].process.send_signal(order)
                time.sleep(0.3)
                variants[name].turn(3)
        ratios = take_turns(variants, self.options.seconds * SHARES.get(part, 1), self.options.turn)
        for name, variant in variants.items():
            variant.end(at_once=name in PEERS or name in FLOORS)
        for name, ratio in ratios.items():
            if name in PEERS:
                self.card.at_most(
                    f"{part}, default / {name}", ratios["default"].value / ratio.value, 1, f"peer: {ratio}"
                )
            elif target := targets[name]:
                self.card.at_most(f"{part}, {name}", ratio.value, target, f"± {ratio.error:.3f}")
            else:
                print(f"       {part}, {name}: {ratio}")
        report = self.report(part)
        self.card.at_most(f"{part}, records lost", report["source"]["lost_records"], 0)
        name = next(iter(targets))
        cost = report["recording"]["overhead"]
        untraced = variants[name].busy / ratios[name].value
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
        # All start together, since importing takes longer than measuring.
        started = {
            part: bench.start(part, program, [name for name in TARGETS[part] if name not in left_out])
            for part, program in programs.items()
            if part in options.parts
        }
        for variants in started.values():
            for variant in variants.values():
                variant.answer()
        for part, variants in started.items():
            bench.measure(part, variants, TARGETS[part])
        if "long" in options.parts:
            bench.long_run()
    return bench.card.exit_status()


if __name__ == "__main__":
    sys.exit(main())
