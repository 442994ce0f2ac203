"""Runs each piece of advice in a loop, with data that changes and a GPU that lags behind the CPU, as in a real program.

    python3 torch_advice.py [PIECE...]              the fixes alone, so that they can be recorded
    python3 torch_advice.py --faulty [PIECE...]     the programs that they replace
    python3 torch_advice.py --results [PIECE...]    both: the GPU and the CPU must see the same data in each
    python3 torch_advice.py --compare [PIECE...]    that, and each fix must gain what it claims

Programs that name one file in PINSCOPE_ADVICE_LOCK may run at once: they take turns to be timed.
"""

import argparse
import contextlib
import ctypes
import fcntl
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

count = 1 << 21
dtype = np.float32
samples = 256
"""So many elements of each array are compared."""
log_rows = 64

CHECKED_STEPS, CHECKED_LAG_US = 8, 4000
"""Long enough for a missing wait to show."""
RECORDED_STEPS, RECORDED_LAG_US = 12, 6000
"""Enough steps for a finding, and enough work that a plain copy in each is none."""
FEWEST_ROUNDS, MOST_ROUNDS = 5, 12
MARGIN = 0.9
"""A fix's best time must be under this share of the faulty program's, so that chance cannot pass for a gain."""

WRITE_COMBINED = 4

KERNEL = """
extern "C" __global__ void work(float* data, float* log, int size, int cycles, float added) {
    for (const long long start = clock64(); clock64() - start < cycles;) {}
    const int stride = max(size / 256, 1);
    for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < size; at += gridDim.x * blockDim.x) {
        if (at % stride == 0 && at / stride < 256) log[at / stride] = data[at];
        data[at] += added;
    }
}
"""

Program = Callable[[int], None]
"""It is given the number of steps."""


@dataclass
class Run:
    number: int = 0
    """In every value, so that no two pieces move the same data."""
    lag_us: int = 0
    is_timed: bool = False
    launches: int = 0
    began: float = 0
    measured: float | None = None
    used: list[Any] = field(default_factory=list)


@dataclass
class Trial:
    fix: Program
    faulty: Program | None = None
    right: Program | None = None
    """Gives the right results, where the faulty program does not."""
    measure: str = ""
    """What the fix lowers, if not time."""
    steps: int = 32
    lag_us: int = 0
    needs_the_gpu_alone: bool = True


class FailedError(Exception):
    pass


run = Run()
_trials: list[Trial] = []
_pattern = np.arange(count, dtype=np.float32) % 13
_pixels = (np.arange(count + 1024) % 251).astype(np.uint8)


def _adding(**settings: Any) -> Callable[[Program], Program]:
    def add(fix: Program) -> Program:
        _trials.append(Trial(fix, **settings))
        return fix

    return add


def outruns(faulty: Program, **settings: Any) -> Callable[[Program], Program]:
    """The fix is faster, over `steps` steps whose kernels each take `lag_us`."""
    return _adding(faulty=faulty, **settings)


def corrects(faulty: Program, right: Program) -> Callable[[Program], Program]:
    """The faulty program's results are wrong, and the fix's are right."""
    return _adding(faulty=faulty, right=right)


def lowers(what: str, faulty: Program) -> Callable[[Program], Program]:
    """The gain is not time. Both programs pass a figure to `measure`."""
    return _adding(faulty=faulty, measure=what)


def informs(piece: Program) -> Program:
    """It changes no program, and checks for itself what it prints."""
    return _adding()(piece)


def cycles() -> int:
    return 2000 * run.lag_us


def next_log_row() -> int:
    run.launches += 1
    return (run.launches - 1) % log_rows


def restart_clock() -> None:
    """Leaves out a start-up that the fix and the faulty program share."""
    run.began = time.perf_counter()


def keep_kernels_short() -> None:
    """In a recording, a long kernel on mapped memory looks like one that reads it many times."""
    if not is_judged():
        run.lag_us = 0


def fill(host: Any, step: int) -> None:
    # Both programs produce their data alike, so a timed run only touches its buffers once.
    if step < 2 or not run.is_timed:
        flat = np.asarray(host).reshape(-1)
        np.add(_pattern[: flat.size], np.float32(100 * run.number + step), out=flat)


def batch_of(step: int, size: int = count) -> Any:
    return _pattern[:size] + np.float32(100 * run.number + step)


def pieces(step: int) -> list[Any]:
    return list(batch_of(step, 64 * 64).reshape(64, 64))


def pixels(step: int) -> Any:
    first = (13 * run.number + step) % 1024
    return _pixels[first : first + count]


def factor(step: int) -> float:
    return 100.0 * run.number + step


def changes(step: int) -> tuple[Any, Any]:
    """Where a table of 4 * count elements changes, and to what."""
    return step % samples * (4 * count // samples) + np.arange(64), batch_of(step + 1, 64)


def change(table: Any, step: int) -> list[slice]:
    where, values = changes(step)
    np.asarray(table)[where] = values
    return [slice(int(where[0]), int(where[-1]) + 1)]


def use(result: Any) -> None:
    flat = np.asarray(result).reshape(-1)
    run.used.append(np.array(flat[:: max(flat.size // samples, 1)]))


def measure(figure: float) -> None:
    run.measured = figure


def driver(function: str, *arguments: Any) -> int:
    """For what a framework cannot ask of the driver. Gives its status."""
    return int(getattr(ctypes.CDLL("libcuda.so.1"), function)(*arguments))


def address_of(host: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(np.asarray(host).ctypes.data)


def measure_misfit(host: Any) -> None:
    """By how many bytes the locked range that starts the array is too long or too short."""
    locked, range_size = ctypes.c_size_t(0), 12
    driver("cuPointerGetAttribute", ctypes.byref(locked), range_size, address_of(host))
    measure(abs(locked.value - np.asarray(host).nbytes))


def write_combined_array() -> Any:
    start = ctypes.POINTER(ctypes.c_float)()
    if driver("cuMemHostAlloc", ctypes.byref(start), ctypes.c_size_t(4 * count), WRITE_COMBINED):
        raise FailedError("no write-combined memory")
    return np.ctypeslib.as_array(start, (count,))


def measure_write_combined(host: Any) -> None:
    """By the driver's flag, since a virtual machine may ignore it and read such memory at full speed."""
    flags = ctypes.c_uint(0)
    if driver("cuMemHostGetFlags", ctypes.byref(flags), address_of(host)):
        raise FailedError("the array is not pinned")
    measure(np.asarray(host).nbytes if flags.value & WRITE_COMBINED else 0)


def require_listed(pci_address: str) -> None:
    if not Path("/sys/bus/pci/devices", pci_address).exists():
        raise FailedError(f"sysfs has no device {pci_address}")


@dataclass
class Plain:
    """The faulty programs that read alike in every framework. Their copies block, and use pageable memory."""

    upload: Callable[[Any], Any]
    compute: Callable[[Any], Any]
    download: Callable[[Any], Any]
    set_up: Callable[[Any], Any] | None = None
    """Uploads a program's first data, if `upload` would be a finding even for that."""

    def start(self, size: int = count, step: int = 0) -> Any:
        return (self.set_up or self.upload)(batch_of(step, size))

    def uploads(self, steps: int) -> None:
        host = np.empty(count, dtype)
        for step in range(steps):
            fill(host, step)
            self.compute(self.upload(host))

    def downloads(self, steps: int) -> None:
        state = self.start()
        for _ in range(steps):
            state = self.compute(state)
            use(self.download(state))

    def upload_and_download(self, steps: int) -> None:
        host = np.empty(count, dtype)
        for step in range(steps):
            fill(host, step)
            use(self.download(self.compute(self.upload(host))))

    def same_upload(self, steps: int) -> None:
        host = batch_of(0)
        for _ in range(steps):
            self.compute(self.upload(host))

    def round_trips(self, steps: int) -> None:
        host = batch_of(0)
        for _ in range(steps):
            host = self.download(self.compute(self.upload(host)))
        use(host)

    def widened_uploads(self, steps: int) -> None:
        for step in range(steps):
            self.compute(self.upload(pixels(step).astype(dtype)))

    def small_downloads(self, steps: int) -> None:
        state = self.start(64)
        for _ in range(steps):
            state = self.compute(state)
            use([self.download(state[at : at + 1])[0] for at in range(64)])

    def read_in_each_step(self, steps: int) -> None:
        state, values = self.start(samples), []
        for _ in range(steps):
            state = self.compute(state)
            values.append(self.download(state[:1])[0])
        use(values)

    def number_in_each_step(self, steps: int) -> None:
        for step in range(steps):
            self.compute(self.upload(np.array([factor(step)], dtype)))


@contextlib.contextmanager
def _turn(kind: int) -> Iterator[None]:
    with open(os.environ.get("PINSCOPE_ADVICE_LOCK", sys.argv[0])) as lock:
        fcntl.flock(lock, kind)
        try:
            yield
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)  # A loader's workers may still have the file open.


@dataclass
class _Judge:
    take_log: Callable[[], Any]
    mostly_compiles: bool

    def play(self, program: Program, steps: int, lag_us: int, is_timed: bool) -> list[Any]:
        run.lag_us, run.is_timed, run.launches, run.measured, run.used = lag_us, is_timed, 0, None, []
        restart_clock()
        program(steps)
        return [np.array(self.take_log()), *run.used]

    def observe(self, program: Program) -> list[Any]:
        return self.play(program, CHECKED_STEPS, CHECKED_LAG_US, is_timed=False)

    def seconds(self, trial: Trial, program: Program) -> float:
        self.play(program, trial.steps, trial.lag_us, is_timed=True)
        return time.perf_counter() - run.began

    def check_results(self, trial: Trial) -> str:
        """Gives the gain, where that is not time."""
        seen, figure = self.observe(trial.fix), run.measured
        if trial.faulty is None:
            return "it only informs"
        faulty, faulty_figure = self.observe(trial.faulty), run.measured
        right = self.observe(trial.right) if trial.right else faulty
        if not any(it.size for it in right):
            raise FailedError("no results to compare")
        if not _are_equal(seen, right):
            raise FailedError("wrong results")
        if trial.right:
            if _are_equal(faulty, right):
                raise FailedError("no gain: the faulty program is right too")
            return "wrong results to right ones"
        if not trial.measure:
            return ""
        gain = f"{faulty_figure} to {figure} {trial.measure}"
        if figure is None or faulty_figure is None or figure >= MARGIN * faulty_figure:
            raise FailedError("no gain: " + gain)
        return gain

    def check_time(self, trial: Trial) -> str:
        assert trial.faulty is not None
        before = after = float("inf")
        for rounds in range(1, MOST_ROUNDS + 1):
            before = min(before, self.seconds(trial, trial.faulty))
            after = min(after, self.seconds(trial, trial.fix))
            gain = f"{1000 * before:.1f} ms to {1000 * after:.1f} ms"
            if rounds >= FEWEST_ROUNDS and after < MARGIN * before:
                return gain
        raise FailedError("no gain: " + gain)

    def judge(self, trials: list[Trial], times: bool) -> bool:
        failed = []

        def attempt(trial: Trial, check: Callable[[Trial], str]) -> bool:
            """Whether the trial is settled. Each fails on its own, so that one run shows every fault."""
            run.number = _trials.index(trial)
            title = f"{trial.fix.__name__}, against {getattr(trial.faulty, '__name__', 'nothing')}"
            try:
                gain = check(trial)
            except Exception as error:
                failed.append(trial)
                why = error if isinstance(error, FailedError) else traceback.format_exc()
                print(f"FAILED {title}: {why}", flush=True)
                self.take_log()
                return True
            if gain:
                print(f"ok {title}: {gain}", flush=True)
            return bool(gain)

        with contextlib.nullcontext() if self.mostly_compiles else _turn(fcntl.LOCK_SH):
            untimed = [it for it in trials if not attempt(it, self.check_results) and times]
        for trial in sorted(untimed, key=lambda it: it.needs_the_gpu_alone):
            with _turn(fcntl.LOCK_EX) if trial.needs_the_gpu_alone else contextlib.nullcontext():
                attempt(trial, self.check_time)
        return not failed


def _are_equal(seen: list[Any], right: list[Any]) -> bool:
    return len(seen) == len(right) and all(map(np.array_equal, seen, right))


def _asked() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for mode in ("faulty", "results", "compare"):
        parser.add_argument("--" + mode, action="store_true")
    parser.add_argument("pieces", nargs="*")
    return parser.parse_args()


def is_judged() -> bool:
    return bool(_asked().results or _asked().compare)


def main(take_log: Callable[[], Any], mostly_compiles: bool = False) -> None:
    """`take_log` waits for the GPU, and gives what each call of `compute` saw since the last time.

    A program that mostly compiles as its results are checked leaves the GPU free for others to be timed.
    """
    asked = _asked()
    trials = [it for it in _trials if not asked.pieces or it.fix.__name__ in asked.pieces]
    if not trials:
        sys.exit("there is no such piece")
    judge = _Judge(take_log, mostly_compiles)
    if is_judged():
        sys.exit(0 if judge.judge(trials, times=asked.compare) else 1)
    with _turn(fcntl.LOCK_EX):
        for run.number, trial in enumerate(trials if asked.faulty else {it.fix: it for it in trials}.values()):
            if not asked.faulty:
                judge.play(trial.fix, RECORDED_STEPS, RECORDED_LAG_US, is_timed=False)
            elif trial.faulty:
                judge.seconds(trial, trial.faulty)
