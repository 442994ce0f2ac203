"""Runs the fixes in a loop, with data that changes and a GPU that lags behind the CPU, as in a real program.

A fixes program runs its fixes alone, so that they can be recorded. With --compare it also runs the plain program
that each one replaces, and fails unless the GPU and the CPU saw the same data in both.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

count = 1 << 20
dtype = np.float32
steps = 12
stride = 4096
"""A kernel logs one element in so many."""

KERNEL = """
extern "C" __global__ void work(float* data, float* log, int count, int stride) {
    for (const long long start = clock64(); clock64() - start < 12000000;) {}
    for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < count; at += gridDim.x * blockDim.x) {
        if (at % stride == 0) log[at / stride] = data[at];
        data[at] = data[at] * 0.5f + 1;
    }
}
"""

Feed = Literal["fresh", "same", "chained"]
"""What a step of the plain program uploads: new data, the first step's again, or the last step's result."""
Read = Literal["each", "last", "none", "one value of each"]
Fix = Callable[[], None]


@dataclass
class Run:
    number: int = 0
    """In every value, so that no two fixes move the same data."""
    used: list[Any] = field(default_factory=list)


_pattern = np.arange(count, dtype=np.float32) % 13
_fixes: list[tuple[Fix, Feed, Read]] = []
_run = Run()


def fill(host: Any, step: int) -> None:
    np.add(_pattern, np.float32(100 * _run.number + step), out=np.asarray(host).reshape(-1))


def batch_of(step: int) -> Any:
    whole = np.empty(count, np.float32)
    fill(whole, step)
    return whole


def pieces(step: int) -> list[Any]:
    return list(np.split(batch_of(step), 256))


def use(result: Any) -> None:
    """Keeps it without a copy, as a program's list of results does."""
    _run.used.append(result)


def require_listed(pci_address: str) -> None:
    if not Path("/sys/bus/pci/devices", pci_address).exists():
        sys.exit(f"sysfs has no device {pci_address}")


def replaces(feed: Feed, read: Read) -> Callable[[Fix], Fix]:
    def add(fix: Fix) -> Fix:
        _fixes.append((fix, feed, read))
        return fix

    return add


@dataclass
class Framework:
    upload: Callable[[Any], Any]
    compute: Callable[[Any], Any]
    download: Callable[[Any], Any]
    take_log: Callable[[], Any]
    """Waits for the GPU, and gives what each call of `compute` saw since the last time."""

    def plain_program(self, feed: Feed, read: Read) -> None:
        host = np.empty(count, np.float32)
        values = []
        for step in range(steps):
            if feed == "fresh" or step == 0:
                fill(host, step)
            result = self.download(self.compute(self.upload(host)))
            values.append(result[0])
            if feed == "chained":
                host = result
            if read == "each" or (read == "last" and step == steps - 1):
                use(result)
        if read == "one value of each":
            use(values)

    def observe(self, program: Callable[..., None], *arguments: object) -> list[Any]:
        _run.used = []
        program(*arguments)
        return [np.array(self.take_log()), *(np.array(np.asarray(result)).reshape(-1) for result in _run.used)]

    def main(self) -> None:
        wrong = []
        for _run.number, (fix, feed, read) in enumerate(_fixes):
            seen = self.observe(fix)
            if "--compare" not in sys.argv:
                continue
            right = self.observe(self.plain_program, feed, read)
            if len(seen) != len(right) or not all(map(np.array_equal, seen, right)):
                wrong.append(fix.__name__)
        if wrong:
            sys.exit("wrong results from " + ", ".join(wrong))
