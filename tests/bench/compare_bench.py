#!/usr/bin/env python3
"""Times `compare` and `check --baseline` beside `report`, as the number of sites grows tenfold. Needs no GPU."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from scorecard import Scorecard

SITES = (5_000, 50_000)
ROUNDS = 7


def write_trace(path, sites, first_line):
    """One pageable upload from each of many functions with one name, which is the worst case for matching them."""
    events = []
    for site in range(sites):
        span = {"ph": "X", "pid": 1, "tid": 1, "ts": 3000 * site, "dur": 2500}
        ids = {"correlation": site + 1, "bytes": 1 << 20}
        events += [
            {**span, "cat": "python_function", "name": f"model.py({first_line + 2 * site}): forward"},
            {**span, "cat": "cuda_runtime", "name": "cudaMemcpy", "args": ids},
            {**span, "cat": "gpu_memcpy", "name": "Memcpy HtoD (Pageable -> Device)", "args": ids},
        ]
    path.write_text(json.dumps({"traceEvents": events}))
    return path


def seconds(command):
    start = time.monotonic()
    if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode > 1:
        sys.exit(f"{command} failed")
    return time.monotonic() - start


def growth_in_a_round(small: list[str | Path], large: list[str | Path]) -> tuple[float, float]:
    """The ratio, and the large run's seconds. Amid ten small runs it meets as much of a machine's noise as they do."""
    around = [seconds(small) for _ in range(5)]
    taken = seconds(large)
    around += [seconds(small) for _ in range(5)]
    return taken / mean(around), taken


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pinscope", default="build/bin/pinscope")
    pinscope = parser.parse_args().pinscope
    commands = {"report": [], "compare": [], "check --baseline": []}
    with tempfile.TemporaryDirectory() as folder:
        for sites in SITES:
            before, after = (write_trace(Path(folder, f"{sites}-{line}.json"), sites, line) for line in (1, 4))
            commands["report"].append([pinscope, "report", after])
            commands["compare"].append([pinscope, "compare", before, after])
            commands["check --baseline"].append([pinscope, "check", after, "--baseline", before])
        rounds = [{name: growth_in_a_round(*sizes) for name, sizes in commands.items()} for _ in range(ROUNDS)]
    growth, detail = {}, {}
    for name in commands:
        ratios, times = zip(*(each[name] for each in rounds), strict=True)
        growth[name] = median(ratios)
        detail[name] = f"{growth[name]:.1f} times ({min(ratios):.1f} to {max(ratios):.1f}); {median(times):.2f} s"
    card = Scorecard()
    card.at_most("report: growth for 10 times the sites", growth["report"], 12, detail["report"])
    for name in ("compare", "check --baseline"):
        ratio = growth[name] / growth["report"]
        card.at_most(f"{name}: growth for 10 times the sites / report's", ratio, 1.5, detail[name])
    return card.exit_status()


if __name__ == "__main__":
    sys.exit(main())
