"""The benchmarks' own code, as far as it runs with no GPU."""

import contextlib
import importlib
import io
import math
import random
import statistics
import tempfile
import unittest
from pathlib import Path

from savings_bench import score
from savings_gain import Gain, median_interval
from savings_programs import Program, Slices, Style
from savings_runs import gain_in, measure, recordings_in, settle
from turn_taking import CONTROLS, ratios_of


def turns_of(costs, seed):
    """Processes that each keep a bias of a hundredth, on a host that drifts by a tenth."""
    chance = random.Random(seed)
    drift = [chance.gauss(0, 0.1) for _ in range(40)]

    def process(cost):
        own = math.log(cost) + chance.gauss(0, 0.01)
        return [own + host + chance.gauss(0, 0.01) for host in drift]

    return {name: [process(cost) for _ in range(3)] for name, cost in costs.items()}


class Scripts(unittest.TestCase):
    def test_every_benchmark_loads(self):
        scripts = list(Path(__file__).parent.glob("*_bench.py"))
        self.assertTrue(scripts)
        for script in scripts:
            self.assertTrue(callable(importlib.import_module(script.stem).main), script.name)

    def test_a_ratio_is_as_far_off_as_its_error_says(self):
        costs = {**dict.fromkeys(CONTROLS, 1), "traced": 1.2}
        found = [ratios_of(turns_of(costs, seed))["traced"] for seed in range(100)]
        self.assertAlmostEqual(statistics.mean(each.value for each in found), 1.2, delta=0.003)
        spread = statistics.stdev(each.value for each in found)
        self.assertAlmostEqual(statistics.mean(each.error for each in found) / spread, 1, delta=0.2)


# Prints the next of GAINS as each round's gain, and notes the order in which it was asked for its variants.
SCRIPTED = """
import pathlib, sys
log = pathlib.Path(__file__).with_suffix(".log")
for variant in sys.argv[1].split(",") * int(sys.argv[2]):
    before = log.read_text().split() if log.exists() else []
    log.write_text(" ".join([*before, variant]))
    print("RESULT scripted", variant, 10 if variant == "base" else 10 - GAINS[len(before) // 2])
"""


class Savings(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(contextlib.redirect_stderr(io.StringIO()))

    def settled(self, gains, slices=None):
        path = self.folder / "scripted.py"
        path.write_text(SCRIPTED.replace("GAINS", str(gains)))
        program = Program("scripted", path, Style.VARIANTS, "pin", slices=slices)
        measure([program], "", self.folder, rounds=5, recordings=0)
        settle([program], "", self.folder, rounds=5, recordings=0, passes=2)
        return gain_in(self.folder, program)

    def test_the_interval_holds_the_median_nine_times_in_ten_despite_stalls(self):
        chance = random.Random(1)
        for count in (5, 10, 25):
            samples = [[math.tan(math.pi * (chance.random() - 0.5)) for _ in range(count)] for _ in range(2000)]
            held = statistics.mean(low <= 0 <= high for low, high in map(median_interval, samples))
            self.assertTrue(0.9 <= held <= 0.99, (count, held))

    def test_four_rounds_settle_nothing(self):
        self.assertFalse(Gain([2] * 4, [1] * 4).is_settled)
        self.assertTrue(Gain([2] * 5, [1] * 5).is_settled)

    def test_a_gain_that_is_surely_small_needs_no_precision(self):
        self.assertTrue(Gain([10] * 5, [12, 10, 9.9, 10.1, 9.6]).is_settled)
        self.assertFalse(Gain([10] * 5, [12, 10, 9.9, 10.1, 9.4]).is_settled)

    def test_a_steady_program_gets_five_rounds_in_both_orders(self):
        self.assertEqual(self.settled([3] * 15).rounds, [3] * 5)
        self.assertEqual((self.folder / "scripted.log").read_text().split()[::2], ["base"] * 3 + ["pin"] * 2)

    def test_a_stall_brings_more_rounds(self):
        gain = self.settled([-4] + [3] * 14)
        self.assertEqual(len(gain.rounds), 10)
        self.assertTrue(gain.is_settled)

    def test_more_rounds_bring_more_recordings(self):
        recorder, script = self.folder / "recorder", self.folder / "noisy.py"
        recorder.write_text('#!/bin/sh\ntouch "$4"\n')
        recorder.chmod(0o755)
        script.write_text(SCRIPTED.replace("GAINS", str([-4] + [3] * 14)))
        program = Program("noisy", script, Style.VARIANTS, "pin")
        measure([program], str(recorder), self.folder, rounds=5, recordings=2)
        settle([program], str(recorder), self.folder, rounds=5, recordings=2, passes=2)
        self.assertEqual((len(gain_in(self.folder, program).rounds), len(recordings_in(self.folder, program))), (10, 4))

    def test_noise_that_lasts_stays_unsettled(self):
        gain = self.settled([-4, 3, 6] * 5)
        self.assertEqual(len(gain.rounds), 15)
        self.assertFalse(gain.is_settled)

    def test_short_pairs_stand_for_the_whole_run(self):
        gain = self.settled([3] * 10, Slices(2, '10 if variant == "base" else 10', '5 if variant == "base" else 5'))
        self.assertEqual((gain.run, gain.rounds), (10, [6] * 10))

    def test_a_script_that_cannot_be_shortened_gives_no_times(self):
        self.assertEqual(self.settled([3] * 10, Slices(2, "not in it", "")).rounds, [])

    def test_another_fix_is_timed_in_place_of_a_cases_own(self):
        path = self.folder / "case.py"
        path.write_text('import sys\nprint("RESULT", 2 if "fixed" in sys.argv else 10)\n')
        program = Program("case", path, Style.CASE, "fixed", other_fix=("2 if", "6 if"))
        measure([program], "", self.folder, rounds=2, recordings=0)
        self.assertEqual(gain_in(self.folder, program), Gain([10, 10], [6, 6]))

    def test_a_program_that_was_not_measured_is_a_miss(self):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            self.assertEqual(score([Program("absent", Path("absent"), Style.CASE, "fixed")], "", self.folder), 1)
        self.assertRegex(printed.getvalue(), "MISSED programs with too few rounds.*absent")


if __name__ == "__main__":
    unittest.main()
