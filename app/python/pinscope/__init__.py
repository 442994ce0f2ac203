"""How data gets between host and GPU, what that costs, and how to fix it.

    import pinscope

    with pinscope.record() as run:
        train_one_epoch()
    print(run)
    run.save("epoch.pinscope")

    pinscope.load("epoch.pinscope").findings

In a notebook, `%load_ext pinscope` adds `%%pinscope`. In pytest, `@pytest.mark.pinscope` checks a test.
"""

from typing import Any

from ._command import Error, NoGpuError, version
from ._notebook import add_magic
from ._recording import record
from ._rows import Buffer, Finding, Line, Note, Step, Table, Transfer
from ._run import Run, load

__all__ = [
    "Buffer",
    "Error",
    "Finding",
    "Line",
    "NoGpuError",
    "Note",
    "Run",
    "Step",
    "Table",
    "Transfer",
    "load",
    "record",
]

__version__: str


def __getattr__(name: str) -> str:
    # Only when it is asked for, since pytest imports this package at every start.
    if name == "__version__":
        return version()
    raise AttributeError(f"module 'pinscope' has no attribute {name!r}")


def load_ipython_extension(shell: Any) -> None:
    """IPython calls this for `%load_ext pinscope`."""
    add_magic(shell)
