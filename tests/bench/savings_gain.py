"""What a fix gained over paired rounds, and how well that is known."""

import math
import statistics
from dataclasses import dataclass

FEWEST_ROUNDS = 5
SMALL_GAIN = 0.05  # Of the run. Below it, an error in percent says nothing.
PRECISION = 0.1  # Of the gain, on each side.


def median_interval(values: list[float]) -> tuple[float, float]:
    """Of five values or more, holds the true median nine times in ten. By rank, since stalls are not normal."""
    ranked, count = sorted(values), len(values)
    left_out = 0
    while sum(math.comb(count, below) for below in range(left_out + 2)) <= 0.05 * 2**count:
        left_out += 1
    return ranked[left_out], ranked[-1 - left_out]


@dataclass(frozen=True)
class Gain:
    written: list[float]
    fixed: list[float]

    @property
    def rounds(self) -> list[float]:
        return [before - after for before, after in zip(self.written, self.fixed, strict=True)]

    @property
    def run(self) -> float:
        return statistics.median(self.written)

    @property
    def is_settled(self) -> bool:
        """The promise has no part in this, so that more rounds cannot be run until one comes true."""
        if len(self.rounds) < FEWEST_ROUNDS:
            return False
        low, high = median_interval(self.rounds)
        return high < SMALL_GAIN * self.run or (high - low) / 2 <= PRECISION * statistics.median(self.rounds)
