"""Holds `pinscope boost` against the same program unboosted, and against its hand-pinned twin, in alternating rounds.

    boost_bench.py BUILD rates              single copies, and what boost adds to a call and to a process
    boost_bench.py BUILD gains PROGRAM...   programs that print RESULT NAME VARIANT SECONDS for `base` and `pin`
    boost_bench.py BUILD harm PROGRAM...    whole runs

A program is a Python script or a binary. --cores confines it, and the only target is then to do no harm.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from scorecard import Scorecard

GAINS = {"offload": 2.5, "act_offload": 2.5, "frames": 2.5, "heat2011": 1.6}
MOST_HARM = 1.02


class Arm:
    """One way of running a program, as often as it is asked."""

    def __init__(self, launcher, program, mode, timer=None):
        self.launcher, self.program = launcher, program
        self.environment = os.environ | {"LD_PRELOAD": str(timer), "INNER_TIME_OF": str(program)} if timer else None
        self.errors = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.process = None
        if program.suffix == ".py":
            words = [*launcher, sys.executable, Path(__file__).with_name("again.py"), mode, program]
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=self.errors, text=True, bufsize=1)

    def await_imports(self):
        if self.process:
            self.process.stdout.readline()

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
            # In a group of its own, as from a shell: boost then has more to do before the program starts.
            done = subprocess.run(
                words,
                stdout=subprocess.PIPE,
                stderr=self.errors,
                env=self.environment,
                text=True,
                check=False,
                process_group=0,
            )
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


def error_of_median(values):
    """By resampling: a few slow starts of CUDA move a mean, and not a median."""
    chance = random.Random(0)
    return statistics.stdev(statistics.median(chance.choices(values, k=len(values))) for _ in range(1000))


def confined_to(cores):
    return ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))]


def launch_cost(mask, boost):
    """Prints and gives the time that boost adds to a program that only waits."""
    arms = {"plain": Arm(mask, Path("sleep"), ""), "boosted": Arm(mask + boost, Path("sleep"), "")}
    starts = in_turn(30, {name: lambda arm=arm: arm.run("0.02")[0] for name, arm in arms.items()})
    seconds = statistics.median(starts["boosted"]) - statistics.median(starts["plain"])
    print(f"starting and ending: {seconds * 1e3:.1f} ms more")
    return seconds


def rates(options, boost, card):
    mask = confined_to(options.cores)
    program = options.build / "tests/bin/copy_rates"

    def figures(launcher):
        return {line.split()[0]: int(line.split()[1]) for line in Arm(mask + launcher, program, "").run()[1]}

    runs = in_turn(options.rounds, {"plain": lambda: figures([]), "boosted": lambda: figures(boost)})
    plain, boosted = ({key: [run[key] for run in runs[arm]] for key in runs[arm][0]} for arm in runs)
    for key in (key for key in plain if not key.endswith("-pinned")):
        gain, spread = ratios(plain[key], boosted[key])
        times = " and ".join(f"{statistics.median(each[key]) / 1e3:.1f}" for each in (plain, boosted))
        print(f"{key:18} {gain:5.2f} of the driver's rate {spread}; {times} µs", end="")
        has_twin = f"{key}-pinned" in plain
        print("; {:.2f} of pinned {}".format(*ratios(boosted[f"{key}-pinned"], boosted[key])) if has_twin else "")
    if not options.cores:
        share, spread = ratios(boosted["up-256-pinned"], boosted["up-256"])
        card.at_least("a 256 MiB upload, boosted / pinned rate", share, 0.9, spread)
    launch_cost(mask, boost)


def gains(options, boost, card):
    mask = confined_to(options.cores)
    pairs = [(Arm(mask, it, "variants"), Arm(mask + boost, it, "variants")) for it in options.programs]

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
        target = 1 / MOST_HARM if options.cores else GAINS.get(plain.program.stem, 1)
        card.at_least(f"{plain.program.stem}, speed-up", gain, round(target, 2), f"{spread} {medians}")
        plain.last_words()
        print("       " + boosted.last_words(), flush=True)


def harm(options, boost, card):
    """Starting and ending CUDA vary by a tenth of a second, so runs are compared between those. The difference,
    with boost's own start and end, is a share of the whole run without its imports."""
    mask = confined_to(options.cores)
    launching = launch_cost(mask, boost)
    timer = options.build.absolute() / "tests/bin/libinner_time.so"
    pairs = [(Arm(mask, it, "fork", timer), Arm(mask + boost, it, "fork", timer)) for it in options.programs]
    for arm in (arm for pair in pairs for arm in pair):
        arm.await_imports()

    def timed(arm, extra):
        whole, lines = arm.run()
        return whole, next(float(line.split()[1]) for line in lines if line.startswith("INNER")) + extra

    for plain, boosted in pairs:
        ways = {"plain": partial(timed, plain, 0), "boosted": partial(timed, boosted, launching)}
        runs = in_turn(options.rounds, ways)
        whole = statistics.median(seconds for seconds, _ in runs["plain"])
        changes = [(after[1] - before[1]) / whole for before, after in zip(*runs.values(), strict=True)]
        error = error_of_median(changes)
        plain.last_words()
        detail = f"± {error:.3f} of {whole:.2f} s; {boosted.last_words().removeprefix('pinscope: boost ')}"
        card.at_most(f"{plain.program.stem}, boosted / plain", 1 + statistics.median(changes), MOST_HARM, detail)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("part", choices=["rates", "gains", "harm"])
    parser.add_argument("programs", nargs="*", type=lambda path: Path(path).absolute())
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--cores", type=int)
    options = parser.parse_intermixed_args()
    os.environ["OMP_NUM_THREADS"] = str(options.cores or os.cpu_count())
    card = Scorecard()
    boost = [options.build.absolute() / "bin/pinscope", "boost", "--"]
    {"rates": rates, "gains": gains, "harm": harm}[options.part](options, boost, card)
    return card.exit_status()


if __name__ == "__main__":
    sys.exit(main())
