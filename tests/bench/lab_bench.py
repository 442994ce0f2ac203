#!/usr/bin/env python3
"""Measures the lab beside nvbandwidth, in alternating rounds on one card."""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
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

Rates = dict[object, list[float]]


def gap_in(values: list[float]) -> float:
    """In percent."""
    return 100 * (max(values) / min(values) - 1)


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


def measure_rates(pinscope: str, nvbandwidth: str, rates: Rates) -> None:
    for name, rate in peer_rates(nvbandwidth).items():
        rates[name].append(rate)
    moves = lab(pinscope, "--size", "512M", "--mode", "pageable,pinned,mapped,staged")
    stencil = lab(pinscope, "--size", "512M", "--kernel", "stencil", "--mode", "pinned,overlapped")
    for row in moves["lab"] + stencil["lab"]:
        # Like nvbandwidth's figure, this is the median of all turns, and not of the least disturbed.
        rates[row["kernel"], row["mode"]].append(row["payload_bytes"] / statistics.median(row["turns_ns"]))


def judge_rates(rates: Rates, card: Scorecard) -> None:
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
    for way in ("host_to_device", "device_to_host"):
        ratios = [sm / ce for sm, ce in zip(rates[f"{way}_memcpy_sm"], rates[f"{way}_memcpy_ce"], strict=True)]
        print(f"nvbandwidth's kernel over its copy engine, {way}, repeats within {gap_in(ratios):.1f}%")


def over_pinned(sweep: Any) -> dict[tuple[str, int, str], float]:
    rates = {(row["kernel"], row["bytes"], row["mode"]): row["gb_per_s"] for row in sweep["lab"]}
    return {
        (kernel, size, mode): rate / rates[kernel, size, "pinned"]
        for (kernel, size, mode), rate in rates.items()
        if size >= 4 * MIB and mode != "pinned"
    }


def front_runners(sweep: Any) -> dict[tuple[str, int], set[str]]:
    return {(cell["kernel"], cell["bytes"]): set(cell["in_front"]) for cell in sweep["lab_runs"][0]["map"]}


def judge_repeats(sweeps: list[Any], card: Scorecard) -> None:
    gaps: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for first, second in itertools.combinations(map(over_pinned, sweeps), 2):
        for (kernel, size, mode), ratio in first.items():
            gaps[mode].append((gap_in([ratio, second[kernel, size, mode]]), f"{kernel}, {size // MIB} MiB"))
    for mode, found in gaps.items():
        worst, where = max(found)
        typical = statistics.median(gap for gap, _ in found)
        detail = f"{where}; median {typical:.1f}; {sum(gap > 3 for gap, _ in found)} of {len(found)} over"
        card.at_most(f"{mode} / pinned repeats within, %", worst, 3, detail)
    opposite = [
        cell
        for first, second in itertools.combinations(map(front_runners, sweeps), 2)
        for cell in first
        if not first[cell] & second[cell]
    ]
    card.at_most("cases with opposite winners", len(opposite), 0, str(sorted(set(opposite))))


def cpu_copy_rate() -> float:
    """Of a bare copy in RAM, taken as the lab takes a time. A pageable copy cannot repeat better than this."""
    source, target = bytes(range(256)) * (2 * MIB), memoryview(bytearray(512 * MIB))  # Past any cache.
    times = []
    end = time.monotonic() + 3  # As long as the lab samples a kernel's large sizes.
    while time.monotonic() < end:
        start = time.perf_counter_ns()
        target[:] = source
        times.append(time.perf_counter_ns() - start)
    return len(source) / statistics.median(sorted(times)[: max(2, (len(times) + 9) // 10)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nvbandwidth", required=True, help="path of the nvbandwidth program")
    parser.add_argument("--pinscope", default="build/bin/pinscope")
    parser.add_argument("--rounds", type=int, default=5, help="each has a default sweep, compared with every other")
    parser.add_argument("--keep", type=Path, help="a folder for those sweeps' reports")
    options = parser.parse_args()
    rates: Rates = defaultdict(list)
    sweeps = []
    seconds = []
    floor = []
    for number in range(options.rounds):
        measure_rates(options.pinscope, options.nvbandwidth, rates)
        start = time.monotonic()
        sweeps.append(lab(options.pinscope))
        seconds.append(time.monotonic() - start)
        floor.append(cpu_copy_rate())
        if options.keep:
            (options.keep / f"sweep-{number}.json").write_text(json.dumps(sweeps[-1]))
    card = Scorecard()
    judge_rates(rates, card)
    card.at_most("default sweep, seconds (the slowest)", max(seconds), 15)
    judge_repeats(sweeps, card)
    print(f"a bare CPU copy of 512 MiB repeats within {gap_in(floor):.1f}%")
    print(sweeps[0]["lab_runs"][0]["machine"])
    return card.exit_status()


if __name__ == "__main__":
    sys.exit(main())
