#!/usr/bin/env python3
"""Times `compare` and `check --baseline` beside `report`, as the number of sites grows tenfold. Needs no GPU."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scorecard import Scorecard

SITES = (5_000, 50_000)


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pinscope", default="build/bin/pinscope")
    pinscope = parser.parse_args().pinscope
    commands = {}
    with tempfile.TemporaryDirectory() as folder:
        for sites in SITES:
            before, after = (write_trace(Path(folder, f"{sites}-{line}.json"), sites, line) for line in (1, 4))
            commands["report", sites] = [pinscope, "report", after]
            commands["compare", sites] = [pinscope, "compare", before, after]
            commands["check --baseline", sites] = [pinscope, "check", after, "--baseline", before]
        rounds = [{key: seconds(command) for key, command in commands.items()} for _ in range(7)]
    best = {key: min(each[key] for each in rounds) for key in commands}
    growth = {name: best[name, SITES[1]] / best[name, SITES[0]] for name, _ in commands}
    card = Scorecard()
    for name in ("compare", "check --baseline"):
        detail = f"{growth[name]:.1f} / {growth['report']:.1f} times; {best[name, SITES[1]]:.2f} s"
        card.at_most(f"{name}: growth for 10 times the sites / report's", growth[name] / growth["report"], 1.5, detail)
    return card.exit_status()


if __name__ == "__main__":
    sys.exit(main())
