"""A workload's side of record_bench.py: it runs steps only when its turn comes, and times them."""

import os
import sys
import time


class Turns:
    """Call it between steps. A line on standard input gives a turn of so many steps; the answer is their mean."""

    def __init__(self) -> None:
        self.steps = self.left = 0
        self.start = 0

    def __call__(self) -> None:
        # The first step of a turn is not timed: the caches and the GPU's context were another process's.
        if self.left == self.steps:
            self.start = time.perf_counter_ns()
        if self.left > 0:
            self.left -= 1
            return
        print("TURN", (time.perf_counter_ns() - self.start) // max(self.steps, 1), os.getpid(), flush=True)
        self.steps = self.left = int(sys.stdin.readline() or 0)
        if self.steps == 0:
            raise SystemExit
