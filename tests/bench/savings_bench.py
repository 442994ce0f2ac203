#!/usr/bin/env python3
"""Holds each promised saving against the wall time that its fix really gains, untraced, and checks each bottleneck."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from savings_gain import SMALL_GAIN
from savings_programs import Program, other_programs, our_programs, twins
from savings_runs import gain_in, measure, recordings_in, settle
from scorecard import Scorecard


def reports_of(program: Program, pinscope: str, folder: Path) -> list[dict]:
    files = recordings_in(folder, program)
    return [json.loads(subprocess.check_output([pinscope, "report", file, "--format", "json"])) for file in files]


def promise_in(report: dict, program: Program) -> float:
    mended = [it for it in report["findings"] if program.findings is None or it["id"] in program.findings]
    # The programs time their steps, and their fixes leave start-up as it is.
    return sum(it["saving_ns"] for it in mended if it["saving_per_step_ns"]) / 1e9


def spread_of(seconds: list[float]) -> str:
    return f"{statistics.median(seconds) * 1e3:7.1f} ms ({min(seconds) * 1e3:.0f} to {max(seconds) * 1e3:.0f})"


def score(programs: list[Program], pinscope: str, folder: Path) -> int:
    errors, overpromised, wrong_bottlenecks, unsteady, unknown, exceeded = [], [], [], [], [], []
    for program in programs:
        reports, measured = reports_of(program, pinscope, folder), gain_in(folder, program)
        if not reports or (program.fix and not measured.rounds):
            print(f"{program.name:19} was not measured")
            unknown.append(program.name)
            continue
        if program.bottleneck and {it["recording"]["bottleneck"] for it in reports} != {program.bottleneck}:
            wrong_bottlenecks.append(program.name)
        found = {frozenset(finding["id"] for finding in it["findings"]) for it in reports}
        if len(found) > 1 or (program.always and found != {program.always}):
            unsteady.append(program.name)
        promises = [promise_in(report, program) for report in reports]
        line = f"{program.name:19} {reports[0]['recording']['bottleneck']:9} promised {spread_of(promises):28}"
        if program.fix:
            gains, run = measured.rounds, measured.run
            promise, gain = statistics.median(promises), statistics.median(gains)
            line += f" gained {spread_of(gains):28} of {run:5.2f} s in {len(gains)} rounds"
            if not measured.is_settled:
                unknown.append(program.name)
                line += ": too few rounds to tell"
            elif program.is_loose:
                line += f": {promise / gain - 1:+.1%}, an upper bound"
                if gain > promise:
                    exceeded.append(program.name)
            elif gain >= SMALL_GAIN * run:
                errors.append(100 * abs(promise / gain - 1))
                line += f": {promise / gain - 1:+.1%}"
            elif promise > SMALL_GAIN * run:
                overpromised.append(program.name)
        print(line, flush=True)

    card = Scorecard()
    card.at_most("programs with too few rounds to tell", len(unknown), 0, " ".join(unknown))
    if errors:
        card.at_most("median error, %", statistics.median(errors), 10)
        card.at_most("largest error, %", max(errors), 25)
    card.at_most("promises of over 5% that gain less", len(overpromised), 0, " ".join(overpromised))
    card.at_most("loose upper bounds that the gain exceeds", len(exceeded), 0, " ".join(exceeded))
    card.at_most("wrong bottlenecks", len(wrong_bottlenecks), 0, " ".join(wrong_bottlenecks))
    card.at_most("programs whose findings come and go", len(unsteady), 0, " ".join(unsteady))
    return card.exit_status()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pinscope", default="build/bin/pinscope")
    parser.add_argument("--built", type=Path, default="build/tests/bin", help="the folder that holds `twins`")
    parser.add_argument("--programs", type=Path, help="a folder of more programs: see savings_programs.py")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--passes", type=int, default=4, help="how often a noisy program gets as many rounds again")
    parser.add_argument("--recordings", type=int, default=3)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the recordings and times, beside any there")
    parser.add_argument("--score", type=Path, metavar="FOLDER", help="only judge what --keep left; needs no GPU")
    options = parser.parse_args()
    programs = twins(options.built) + our_programs() + (other_programs(options.programs) if options.programs else [])
    programs = [it for it in programs if not options.only or it.name in options.only]
    if options.score:
        return score(programs, options.pinscope, options.score)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([options.pinscope, "calibrate"], stdout=subprocess.DEVNULL, check=True)
        measure(programs, options.pinscope, folder, options.rounds, options.recordings)
        settle(programs, options.pinscope, folder, options.rounds, options.recordings, options.passes)
        return score(programs, options.pinscope, folder)


if __name__ == "__main__":
    sys.exit(main())
