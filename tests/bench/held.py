"""held.py [--replace OLD NEW] SCRIPT [ARGUMENTS] runs a script's opening imports, and the rest once its input ends.

Importing a framework takes longer than most programs run, so a benchmark lets many import at once.
"""

import ast
import itertools
import sys
from pathlib import Path


def main() -> None:
    sys.argv.pop(0)
    old = new = b""
    if sys.argv[0] == "--replace":
        old, new = (word.encode() for word in sys.argv[1:3])
        del sys.argv[:3]
    path = Path(sys.argv[0]).absolute()
    sys.path[0] = str(path.parent)
    source = path.read_bytes()
    if old not in source:
        sys.exit(f"{path} has no {old.decode()} to replace")
    statements = ast.parse(source.replace(old, new)).body
    imports = (ast.Import, ast.ImportFrom)
    opening = itertools.takewhile(lambda it: isinstance(it, (*imports, ast.Assign)), statements[1:])
    end = max((at + 2 for at, it in enumerate(opening) if isinstance(it, imports)), default=0)
    names = {"__name__": "__main__", "__file__": str(path)}
    exec(compile(ast.Module(statements[:end], []), path, "exec"), names)
    print("READY", flush=True)
    sys.stdin.read()
    exec(compile(ast.Module(statements[end:], []), path, "exec"), names)


if __name__ == "__main__":
    main()
