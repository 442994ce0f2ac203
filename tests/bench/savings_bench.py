#!/usr/bin/env python3
"""Compares each finding's predicted saving with the wall time that its fixed twin really gains, untraced."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from scorecard import Scorecard

DEEP = ["duplicate-transfer", "round-trip"]
TWINS = ["pageable-transfer", "async-but-pageable", "small-transfers", "sync-readback", "pin-churn", "no-overlap", *DEEP]


def time_of(command: list[str]) -> int:
    """The nanoseconds that a twin gives for its own run."""
    done = subprocess.run(command, capture_output=True, text=True)
    for line in done.stdout.splitlines():
        if line.startswith("RESULT"):
            return int(line.split()[1])
    sys.exit(f"{command} gave no result:\n{done.stderr}")


def predicted(pinscope: str, finding: str, faulty: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        recording = f"{folder}/twin.pinscope"
        time_of([pinscope, "record", "-q", "-o", recording, *(["--deep"] if finding in DEEP else []), "--", *faulty])
        report = json.loads(subprocess.check_output([pinscope, "report", recording, "--format", "json"]))
    return sum(each["saving_ns"] for each in report["findings"] if each["id"] == finding)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pinscope", default="build/bin/pinscope")
    parser.add_argument("--twins", default="build/tests/bin/twins")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    programs = {finding: [options.twins, finding] for finding in TWINS}
    programs["hidden-staging"] = [sys.executable, str(Path(__file__).parents[1] / "programs/cupy_twins.py"), "hidden-staging"]

    errors = []
    for finding, program in programs.items():
        predictions, gains = [], []
        for _ in range(options.rounds):
            predictions.append(predicted(options.pinscope, finding, [*program, "faulty"]))
            gains.append(time_of([*program, "faulty"]) - time_of([*program, "fixed"]))
        prediction, gain = statistics.median(predictions), statistics.median(gains)
        errors.append(100 * abs(prediction / gain - 1))
        print(f"{finding:20} predicted {prediction / 1e6:7.1f} ms, realised {gain / 1e6:7.1f} ms: {errors[-1]:4.1f}% off", flush=True)
    card = Scorecard()
    card.at_most("median error, %", statistics.median(errors), 10)
    card.at_most("largest error, %", max(errors), 25)
    return card.exit_status()


if __name__ == "__main__":
    sys.exit(main())
