"""Records a block of this process: the tracer runs here, and the command line takes its events."""

import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from ._command import failure, output_of, prefix, program
from ._notebook import cell_names
from ._run import Run


@cache
def require_gpu() -> None:
    """Asks in another process, since to start CUDA here would spoil a later fork. Only success is remembered."""
    output_of("python", "find-gpu")


def _tracer_path() -> str:
    return str(prefix() / "libexec/pinscope/libpinscope-inject.so")


@cache
def _tracer() -> ctypes.CDLL:
    return ctypes.CDLL(_tracer_path())


def _begin(settings: bytes) -> None:
    problem = ctypes.create_string_buffer(4096)
    # The CUPTI that a framework will load must be the one that the tracer takes.
    packages = b":".join(os.fsencode(folder) for folder in sys.path if folder)
    status = _tracer().pinscope_begin_block(settings, packages, problem, ctypes.c_size_t(len(problem)))
    if status != 0:
        raise failure(status, problem.value.decode(errors="replace"))


@contextmanager
def _ranges_followed() -> Iterator[None]:
    """A library looks for a tracer once, at its first NVTX call."""
    name = "NVTX_INJECTION64_PATH"
    if name in os.environ:
        yield
        return
    os.environ[name] = _tracer_path()
    try:
        yield
    finally:
        os.environ.pop(name, None)


class _Recorder:
    """The command line's process for one block."""

    def __init__(self, options: Sequence[str]) -> None:
        self._owner = os.getpid()
        self._folder = Path(tempfile.mkdtemp(prefix="pinscope-"))
        self._file = self._folder / "block.pinscope"
        cells = [f"--cell={name}={path}" for path, name in cell_names().items()]
        words = ["python", "block", f"--output={self._file}", *options, *cells, "--", *(sys.orig_argv or ["python"])]
        with (self._folder / "said").open("wb") as said:
            # In a session of its own, so that Ctrl-C ends the block and not the recording.
            self._process = subprocess.Popen(
                [program(), *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=said, start_new_session=True
            )

    def is_ours(self) -> bool:
        """A forked child has no part in the recording."""
        return os.getpid() == self._owner

    def settings(self) -> bytes:
        assert self._process.stdout
        line: bytes = self._process.stdout.readline().strip()
        if not line:
            self.finish()
        return line

    def finish(self) -> Path:
        # A forked worker may hold the pipe open, so closing it would not be enough.
        self._process.communicate(b"\n")
        if self._process.returncode != 0:
            raise failure(self._process.returncode, (self._folder / "said").read_text("utf-8", "replace"))
        return self._file

    def close(self) -> None:
        if self.is_ours():
            with self._process:
                self._process.kill()
            shutil.rmtree(self._folder, ignore_errors=True)


@contextmanager
def recording(options: Sequence[str]) -> Iterator[Run]:
    """`options` are those of `pinscope python block`."""
    require_gpu()
    run = Run()
    with closing(_Recorder(options)) as recorder, _ranges_followed():
        _begin(recorder.settings())
        try:
            yield run
        finally:
            if recorder.is_ours():
                _tracer().pinscope_end_block()
                run._open([recorder.finish()])


@contextmanager
def record(*, deep: bool = False, light: bool = False, private: bool = False, calibrate: bool = True) -> Iterator[Run]:
    """Records the GPU work of a `with` block, on all threads of this process.

    The `Run` is ready once the block has ended, by an exception too. That waits for the work which the block queued.
    The options are those of `pinscope record`: `deep` looks at host data, `light` keeps only copies and waits,
    `private` stores no host name, arguments or absolute paths, and `calibrate` measures this machine once, to price
    the fixes.

    Raises `NoGpuError` if nothing can be recorded on this machine, and `Error` if another profiler holds CUPTI.
    """
    flags = {"--deep": deep, "--light": light, "--private": private, "--no-calibrate": not calibrate}
    with recording([flag for flag, is_set in flags.items() if is_set]) as run:
        yield run
