"""Runs the command line, which does all the analysis."""

import subprocess
from functools import cache
from os import PathLike
from pathlib import Path

StrPath = str | PathLike[str]

_NO_GPU_STATUS = 3


class Error(Exception):
    """A file that cannot be read, or a block that cannot be recorded. The message names the cause."""

    __module__ = "pinscope"


class NoGpuError(Error):
    """This machine has no usable GPU, driver or CUPTI."""

    __module__ = "pinscope"


@cache
def prefix() -> Path:
    """The folder that this package was installed under, which holds bin, libexec and share."""
    here = Path(__file__).absolute()
    for folder in (*here.parents, *here.resolve().parents):
        if (folder / "bin/pinscope").is_file() and (folder / "libexec/pinscope").is_dir():
            return folder
    raise Error(f"no folder above {here.parent} holds pinscope's programs: install it with pip, without --editable")


def program() -> Path:
    return prefix() / "bin/pinscope"


def call(*words: StrPath) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [program(), *words], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )


def failure(status: int, said: str) -> Error:
    message = said.removeprefix("pinscope: ").strip() or f"pinscope ended with status {status}"
    return NoGpuError(message) if status == _NO_GPU_STATUS else Error(message)


def output_of(*words: StrPath) -> str:
    result = call(*words)
    if result.returncode != 0:
        raise failure(result.returncode, result.stderr)
    return result.stdout


@cache
def version() -> str:
    return output_of("--version").split()[-1]
