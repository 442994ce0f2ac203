#!/usr/bin/env python3
"""Measures what recording costs beside nsys and torch.profiler, in alternating runs on one card."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from scorecard import Scorecard

HERE = Path(__file__).parent


def result_of(command: list[str]) -> tuple[int, int]:
    """A program's nanoseconds for one round, and its peak memory in KiB."""
    done = subprocess.run(command, capture_output=True, text=True)
    for line in done.stdout.splitlines():
        if line.startswith("RESULT"):
            return int(line.split()[1]), int(line.split()[2])
    sys.exit(f"{command} gave no result:\n{done.stderr}")


def slowdowns(variants: dict[str, list[str]], rounds: int, peer_rounds: int) -> dict[str, float]:
    """Each variant's median time over the untraced one's. The peers are slow to finish, and run fewer times."""
    times: dict[str, list[int]] = defaultdict(list)
    for round_number in range(rounds):
        for name, command in list(variants.items())[:: 1 if round_number % 2 else -1]:
            if name in ("untraced", "pinscope") or round_number < peer_rounds:
                times[name].append(result_of(command)[0])
    print("  ns:", dict(times))
    return {name: statistics.median(each) / statistics.median(times["untraced"]) for name, each in times.items()}


def long_run(pinscope: str, record: list[str], loop: str, recording: Path, card: Scorecard) -> None:
    rounds = 2_000_000
    added = result_of([*record, loop, str(rounds)])[1] - result_of([loop])[1]
    report = json.loads(subprocess.check_output([pinscope, "report", str(recording), "--format", "json"]))
    copies = sum(row["count"] for row in report["transfers"])
    events = copies + report["kernel_count"] + sum(call["count"] for call in report["recording"]["calls"])
    card.at_most("memory added to the process, MiB", added / 1024, 128, f"{events} events")
    card.at_most("events lost", report["source"]["lost_records"] + 2 * rounds - copies - report["kernel_count"], 0)
    card.at_most("bytes on disk for each event", recording.stat().st_size / events, 24)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nsys", required=True, help="path of the nsys program")
    parser.add_argument("--pinscope", default="build/bin/pinscope")
    parser.add_argument("--loop", default="build/tests/bin/tight_loop")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--parts", default="loop,step,long")
    options = parser.parse_args()
    card = Scorecard()
    with tempfile.TemporaryDirectory() as folder:
        recording = Path(folder, "bench.pinscope")
        record = [options.pinscope, "record", "-q", "-f", "--no-calibrate", "-o", str(recording), "--"]
        nsys = [options.nsys, "profile", "-t", "cuda", "-s", "none", "-f", "true", "-o", f"{folder}/peer"]

        def variants(program: list[str]) -> dict[str, list[str]]:
            return {"untraced": program, "pinscope": record + program, "nsys": nsys + program}

        if "loop" in options.parts:
            ratios = slowdowns(variants([options.loop]), options.rounds, 2)
            card.at_most("tight loop / untraced", ratios["pinscope"], 1.20, f"nsys, with no stacks: {ratios['nsys']:.3f}")
        if "step" in options.parts:
            step = [sys.executable, str(HERE / "training_step.py")]
            ratios = slowdowns(variants(step) | {"torch.profiler": [*step, "profiler"]}, options.rounds, 2)
            card.at_most("training step / untraced", ratios["pinscope"], 1.05)
            for peer in ("nsys", "torch.profiler"):
                card.at_most(f"training step / under {peer}", ratios["pinscope"] / ratios[peer], 1, f"peer: {ratios[peer]:.3f}")
        if "long" in options.parts:
            long_run(options.pinscope, record, options.loop, recording, card)
    return card.exit_status()


if __name__ == "__main__":
    sys.exit(main())
