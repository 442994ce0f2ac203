#!/usr/bin/env python3
"""Times the import and analysis of a large PyTorch trace beside Python's json.load. Needs no GPU."""

import argparse
import ctypes
import gzip
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from scorecard import Scorecard

MB = 10**6


def lengthen(seed: Path, target: Path, size: int) -> int:
    """Repeats a real trace's events, later each time and with new ids. Returns how many copies it holds."""
    with (gzip.open if seed.suffix == ".gz" else open)(seed, "rt") as file:
        events: list[dict[str, Any]] = json.load(file)["traceEvents"]
    spans = [event for event in events if event["ph"] == "X"]
    length = max(event["ts"] + event["dur"] for event in spans) - min(event["ts"] for event in spans)
    last_id = max(event.get("args", {}).get("correlation", 0) for event in events)
    repeats = 0
    with target.open("w") as out:
        out.write('{"deviceProperties": [], "traceEvents": [\n')
        while out.tell() < size:
            out.write(("," if repeats else "") + json.dumps(events)[1:-1] + "\n")
            repeats += 1
            for event in events:
                event["ts"] = round(event.get("ts", 0) + length, 3)
                if "correlation" in event.get("args", {}):
                    event["args"]["correlation"] += last_id
        out.write("]}")
    return repeats * sum(event.get("cat") == "gpu_memcpy" for event in events)


def seconds_and_peak(command: list[str]) -> tuple[float, int]:
    # Through a shell, because a child's peak starts from the size of the process that forked it.
    script = '"$@" > /dev/null & echo $!'
    start = time.monotonic()
    pid = int(subprocess.check_output(["sh", "-c", script, "sh", *command]))
    _, status, usage = os.wait4(pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return time.monotonic() - start, usage.ru_maxrss * 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=Path, required=True, help="a real PyTorch trace, to be repeated")
    parser.add_argument("--pinscope", default="build/bin/pinscope")
    options = parser.parse_args()
    adopt_orphans()
    card = Scorecard()
    with tempfile.TemporaryDirectory() as folder:
        trace, report = Path(folder, "trace.json"), Path(folder, "report.json")
        ours = [options.pinscope, "report", str(trace), "-o", str(report)]
        theirs = [sys.executable, "-c", "import json, os, sys; kept = json.load(open(sys.argv[1])); os._exit(0)", str(trace)]

        lengthen(options.seed, trace, 200 * MB)
        rounds = [(seconds_and_peak(ours), seconds_and_peak(theirs)) for _ in range(5)]
        mine, other = (statistics.median(each[side][0] for each in rounds) for side in (0, 1))
        card.at_most("200 MB: import and analysis / json.load", mine / other, 0.33, f"{mine:.2f} / {other:.2f} s")
        card.at_most("200 MB: peak memory / the file's size", rounds[0][0][1] / trace.stat().st_size, 1)

        copies = lengthen(options.seed, trace, 2000 * MB)
        seconds, peak = seconds_and_peak(ours)
        read = sum(row["count"] for row in json.loads(report.read_text())["transfers"])
        card.at_most("2 GB: copies not read", abs(copies - read), 0, f"{seconds:.1f} s, {peak / MB:.0f} MB")
    return card.exit_status()


def adopt_orphans() -> None:
    set_child_subreaper = 36
    ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)


if __name__ == "__main__":
    sys.exit(main())
