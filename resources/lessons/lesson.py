"""What the lessons' PyCUDA programs share. Each takes one argument, wrong or right."""

import statistics
import sys
import time
from collections.abc import Callable

import pycuda.driver as drv

WRONG = sys.argv[1:] == ["wrong"]


def print_time(name: str, work: Callable[[], object]) -> None:
    """Prints the median time of a few calls, with the GPU's work, after one that warms up."""
    times = []
    for _ in range(6):
        start = time.perf_counter_ns()
        work()
        drv.Context.synchronize()
        times.append(time.perf_counter_ns() - start)
    print(f"{name}_ns: {statistics.median(times[1:])}")
