"""`%%pinscope`, and the names by which a notebook's users know its cells."""

import argparse
import ast
import shlex
import sys
from typing import Any, NoReturn

from ._command import Error
from ._run import require_savable

_HELP = """Records this cell, and shows where its time goes, its findings and their data paths beneath it.

%%pinscope [--deep | --light] [-o FILE] [NAME]

    --deep    look at host data too, for duplicates, round trips and races
    --light   only copies and waits
    -o FILE   save the recording
    NAME      keep the pinscope.Run in this variable
"""


def cell_names() -> dict[str, str]:
    """From the file that IPython makes up for a cell to "In[3]". Empty outside IPython."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    # Only newer versions have a public way to ask.
    numbers = getattr(getattr(shell, "compile", None), "_filename_map", {})
    return {path: f"In[{number}]" for path, number in numbers.items()}


def _parse(line: str) -> argparse.Namespace:
    from IPython.core.error import UsageError

    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> NoReturn:
            raise UsageError(f"{message}. See %%pinscope?")

    parser = Parser(add_help=False)
    parser.add_argument("--deep", action="store_true")
    parser.add_argument("--light", action="store_true")
    parser.add_argument("-o", "--output")
    parser.add_argument("name", nargs="?")
    options = parser.parse_args(shlex.split(line, comments=True))
    if options.name is not None and not options.name.isidentifier():
        parser.error(f"{options.name!r} cannot be a variable's name")
    return options


def _compile(shell: Any, cell: str) -> tuple[Any, Any]:
    """The cell's statements, and the expression that it ends with, if any."""
    # IPython drops blank lines at the top, and the magic's own line is the cell's first.
    blank = cell[: len(cell) - len(cell.lstrip())].count("\n")
    source = "# %%pinscope\n" + "\n" * blank + shell.transform_cell(cell)
    # In newer versions, `execution_count` is already that of the next cell.
    number = len(shell.history_manager.input_hist_raw) - 1
    name = shell.compile.cache(source, number)
    tree = shell.transform_ast(shell.compile.ast_parse(source, filename=name))
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    return shell.compile(tree, name, "exec"), last and shell.compile(ast.Expression(last.value), name, "eval")


def add_magic(shell: Any) -> None:
    from IPython.core.error import UsageError
    from IPython.display import display

    from ._recording import record

    def pinscope(line: str, cell: str) -> object:
        options = _parse(line)
        statements, last = _compile(shell, cell)
        run = None
        try:
            if options.output:
                require_savable(options.output)
            with record(deep=options.deep, light=options.light) as run:
                exec(statements, shell.user_global_ns, shell.user_ns)
                return eval(last, shell.user_global_ns, shell.user_ns) if last else None
        except Error as error:
            if run is not None:
                raise
            raise UsageError(f"the cell was not run, since it cannot be recorded: {error}") from None
        finally:
            if run is not None:
                if options.name:
                    shell.user_ns[options.name] = run
                display(run)
                if options.output:
                    run.save(options.output)

    pinscope.__doc__ = _HELP
    shell.register_magic_function(pinscope, "cell")
