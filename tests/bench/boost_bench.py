"""Holds `pinscope boost` against the same program unboosted, and against its hand-pinned twin, in alternating rounds.

    boost_bench.py BUILD rates [--cores N]     single copies, and what boost adds to a call and to a process
    boost_bench.py BUILD gains PROGRAM...      programs that print RESULT NAME VARIANT SECONDS for `base` and `pin`
    boost_bench.py BUILD harm PROGRAM... [--cores N]   whole runs; with N cores each, several programs at a time

A program is a Python script or a binary.
"""

import argparse
import math
import os
import queue
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scorecard import Scorecard

GAINS = {"offload": 2.5, "act_offload": 2.5, "frames": 2.5, "heat2011": 1.6}


class Arm:
    """One way of running a program, as often as it is asked."""

    def __init__(self, launcher, program, mode):
        self.launcher, self.program, self.mode = launcher, program, mode
        self.errors = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.process = None
        if program.suffix == ".py":
            words = [*launcher, sys.executable, Path(__file__).with_name("again.py"), mode, program]
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=self.errors, text=True, bufsize=1)

    def run(self, variant=""):
        """Its seconds, and the lines that it printed."""
        if self.process:
            self.process.stdin.write(variant + "\n")
            lines = []
            while (line := self.process.stdout.readline()) and not line.startswith("DONE"):
                lines.append(line)
            seconds, status = line.split()[1:] if line else (0, 1)
        else:
            start = time.perf_counter()
            words = [*self.launcher, self.program, *variant.split()]
            done = subprocess.run(words, stdout=subprocess.PIPE, stderr=self.errors, text=True, check=False)
            seconds, status, lines = time.perf_counter() - start, done.returncode, done.stdout.splitlines()
        if int(status) != 0:
            raise RuntimeError(f"{self.program.name} failed: {self.last_words()}")
        return float(seconds), lines

    def last_words(self):
        if self.process:
            self.process.stdin.close()
            self.process.wait()
        self.errors.seek(0)
        return self.errors.read().strip().rpartition("\n")[2]


def in_turn(rounds, ways):
    """Each way's results. The order is reversed from one round to the next."""
    results = {name: [] for name in ways}
    for number in range(rounds):
        for name in list(ways)[:: -1 if number % 2 else 1]:
            results[name].append(ways[name]())
    return results


def ratios(tops, bottoms):
    each = [top / bottom for top, bottom in zip(tops, bottoms, strict=True)]
    return statistics.median(each), f"({min(each):.2f} to {max(each):.2f})"


def confined(cores):
    return ["taskset", "-c", ",".join(map(str, cores))]


def launch_cost(mask, boost):
    """The seconds that boost adds to a program that does nothing."""
    arms = {"plain": Arm(mask, Path("true"), ""), "boosted": Arm(mask + boost, Path("true"), "")}
    starts = in_turn(100, {name: lambda arm=arm: arm.run()[0] for name, arm in arms.items()})
    return statistics.median(starts["boosted"]) - statistics.median(starts["plain"])


def rates(options, boost, card):
    mask = confined(sorted(os.sched_getaffinity(0))[: options.cores])
    program = options.build / "tests/bin/copy_rates"

    def figures(launcher):
        return {line.split()[0]: int(line.split()[1]) for line in Arm(mask + launcher, program, "").run()[1]}

    runs = in_turn(options.rounds, {"plain": lambda: figures([]), "boosted": lambda: figures(boost)})
    plain, boosted = ({key: [run[key] for run in runs[arm]] for key in runs[arm][0]} for arm in runs)
    for key in plain:
        print(f"{key:16} plain {statistics.median(plain[key]):10.0f} ns, boosted {statistics.median(boosted[key]):10.0f}")
    for key in (key for key in plain if f"{key}-pinned" in plain):
        share, spread = ratios(boosted[f"{key}-pinned"], boosted[key])
        card.at_least(f"{key} MiB, boosted / driver's rate", *ratios(plain[key], boosted[key])[:1], 1 / 1.02)
        if key == "up-256" and not options.cores:
            card.at_least(f"{key} MiB, boosted / pinned rate", share, 0.9, spread)
        else:
            print(f"       {key} MiB, boosted / pinned rate: {share:.3f} {spread}")
    print(f"starting and ending: {launch_cost(mask, boost) * 1e3:.1f} ms more")


def gains(options, boost, card):
    pairs = [(Arm([], it, "variants"), Arm(boost, it, "variants")) for it in options.programs]

    def timed(arm, variant):
        words = next(line for line in arm.run(variant)[1] if line.startswith("RESULT")).split()
        return float(words[3]), words[4]

    # So that none is still setting up while another is timed.
    for arm in (arm for pair in pairs for arm in pair if arm.process):
        timed(arm, "pin")
    for plain, boosted in pairs:
        ways = {"plain": (plain, "base"), "boosted": (boosted, "base"), "pinned": (plain, "pin")}
        runs = in_turn(options.rounds, {name: lambda way=way: timed(*way) for name, way in ways.items()})
        if [result for _, result in runs["plain"]] != [result for _, result in runs["boosted"]]:
            card.missed.append(f"{plain.program.name} computed something else: {runs}")
            print(card.missed[-1])
        times = {name: [seconds for seconds, _ in each] for name, each in runs.items()}
        gain, spread = ratios(times["plain"], times["boosted"])
        medians = ", ".join(f"{name} {statistics.median(each):.2f} s" for name, each in times.items())
        card.at_least(f"{plain.program.stem}, speed-up", gain, GAINS.get(plain.program.stem, 1), f"{spread} {medians}")
        plain.last_words()
        print("       " + boosted.last_words(), flush=True)


def harm(options, boost, card):
    allowed = sorted(os.sched_getaffinity(0))
    each = options.cores or len(allowed)
    masks = queue.Queue()
    for first in range(0, len(allowed) - each + 1, each):
        masks.put(confined(allowed[first : first + each]))

    launching = launch_cost(confined(allowed[:each]), boost)

    def measure(program):
        # A script is launched once for all its runs.
        extra = launching if program.suffix == ".py" else 0
        mask = masks.get()
        plain, boosted = Arm(mask, program, "fork"), Arm(mask + boost, program, "fork")
        try:
            times = in_turn(options.rounds, {"plain": lambda: plain.run()[0], "boosted": lambda: boosted.run()[0]})
            logs = [math.log((after + extra) / before) for before, after in zip(*times.values(), strict=True)]
            error = statistics.stdev(logs) / math.sqrt(len(logs))
            detail = f"± {error:.3f} of {statistics.median(times['plain']):.2f} s; {boosted.last_words()[15:]}"
            card.at_most(f"{program.stem}, boosted / plain time", math.exp(statistics.median(logs)), 1.02, detail)
        except RuntimeError as failure:
            card.missed.append(str(failure))
            print(failure, flush=True)
        finally:
            for arm in (plain, boosted):
                arm.last_words()
            masks.put(mask)

    with ThreadPoolExecutor(masks.qsize()) as pool:
        list(pool.map(measure, options.programs))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("part", choices=["rates", "gains", "harm"])
    parser.add_argument("programs", nargs="*", type=lambda path: Path(path).absolute())
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--cores", type=int)
    options = parser.parse_intermixed_args()
    card = Scorecard()
    boost = [options.build.absolute() / "bin/pinscope", "boost", "--"]
    {"rates": rates, "gains": gains, "harm": harm}[options.part](options, boost, card)
    return card.exit_status()


if __name__ == "__main__":
    sys.exit(main())
