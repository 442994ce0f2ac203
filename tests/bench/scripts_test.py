"""The benchmarks' own code, as far as it runs with no GPU."""

import importlib
import math
import random
import statistics
import unittest
from pathlib import Path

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


if __name__ == "__main__":
    unittest.main()
