#!/usr/bin/env python3
"""Measures the lab beside nvbandwidth, in alternating rounds on one card."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from typing import Any

from scorecard import Scorecard

MIB = 1 << 20
BOTH_WAYS = "host_to_device_bidirectional_memcpy_ce"
PEER_TESTS = {
    ("upload", "pinned"): ("host_to_device_memcpy_ce", 0.99),
    ("download", "pinned"): ("device_to_host_memcpy_ce", 0.99),
    ("upload", "mapped"): ("host_to_device_memcpy_sm", 1.00),
    ("download", "mapped"): ("device_to_host_memcpy_sm", 1.00),
}


def run_json(command: list[str]) -> Any:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{result.stderr}")
    return json.loads(result.stdout)


def lab(pinscope: str, *arguments: str) -> Any:
    report = run_json([pinscope, "lab", "--format", "json", *arguments])
    if report["lab_runs"][0]["skipped"] or not all(row["verified"] for row in report["lab"]):
        sys.exit(f"a point was skipped or wrong: {report['notes']}")
    return report


def peer_rates(nvbandwidth: str) -> dict[str, float]:
    names = [name for name, _ in PEER_TESTS.values()] + [BOTH_WAYS]
    report = run_json([nvbandwidth, "--json", "--bufferSize", "512", "--testcase", *names])
    return {test["name"]: float(test["bandwidth_matrix"][0][0]) for test in report["nvbandwidth"]["testcases"]}


def compare_rates(pinscope: str, nvbandwidth: str, rounds: int, card: Scorecard) -> None:
    rates: dict[object, list[float]] = defaultdict(list)
    for _ in range(rounds):
        for name, rate in peer_rates(nvbandwidth).items():
            rates[name].append(rate)
        moves = lab(pinscope, "--size", "512M", "--mode", "pageable,pinned,mapped,staged")
        stencil = lab(pinscope, "--size", "512M", "--kernel", "stencil", "--mode", "pinned,overlapped")
        for row in moves["lab"] + stencil["lab"]:
            rates[row["kernel"], row["mode"]].append(row["gb_per_s"])

    def ratio(name: str, ours: object, theirs: object, target: float) -> None:
        mine, other = statistics.median(rates[ours]), statistics.median(rates[theirs])
        card.at_least(name, mine / other, target, f"{mine:.2f} / {other:.2f} GB/s")

    for (kernel, mode), (name, target) in PEER_TESTS.items():
        ratio(f"{mode} {kernel} / nvbandwidth", (kernel, mode), name, target)
    for kernel, target in (("upload", 4.0), ("download", 2.0)):
        ratio(f"staged {kernel} / pageable", (kernel, "staged"), (kernel, "pageable"), target)
        ratio(f"staged {kernel} / pinned", (kernel, "staged"), (kernel, "pinned"), 0.9)
    ratio("overlapped stencil / pinned", ("stencil", "overlapped"), ("stencil", "pinned"), 1.3)
    # A host that others share limits both tools, and these show whether it did.
    alone = rates["host_to_device_memcpy_ce"]
    print(f"nvbandwidth's upload ran from {min(alone):.2f} to {max(alone):.2f} GB/s alone,", end=" ")
    print(f"and at {statistics.median(rates[BOTH_WAYS]):.2f} beside a download")


def repeat_default_sweep(pinscope: str, card: Scorecard) -> None:
    sweeps = []
    seconds = []
    for _ in range(2):
        start = time.monotonic()
        sweeps.append(lab(pinscope))
        seconds.append(time.monotonic() - start)
    card.at_most("default sweep, seconds (slower of two)", max(seconds), 15)
    gaps = [
        (100 * abs(first["gb_per_s"] / second["gb_per_s"] - 1), f"{first['kernel']}, {first['bytes'] // MIB} MiB")
        for first, second in zip(sweeps[0]["lab"], sweeps[1]["lab"])
        if first["mode"] == "pinned" and first["bytes"] >= 4 * MIB
    ]
    worst, where = max(gaps)
    card.at_most("two sweeps differ, % (pinned, 4 MiB and up)", worst, 3, where)
    print(sweeps[0]["lab_runs"][0]["machine"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nvbandwidth", required=True, help="path of the nvbandwidth program")
    parser.add_argument("--pinscope", default="build/bin/pinscope")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    card = Scorecard()
    compare_rates(options.pinscope, options.nvbandwidth, options.rounds, card)
    repeat_default_sweep(options.pinscope, card)
    return card.exit_status()


if __name__ == "__main__":
    sys.exit(main())
