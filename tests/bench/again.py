"""again.py fork|variants SCRIPT runs a script once for each line of its input, and answers with DONE SECONDS STATUS.

fork: its opening imports run once, and the rest in a new child each time, which starts CUDA anew.
variants: for a script that ends with h.run(main). It is set up once, and each line names a variant to time.
"""

import ast
import itertools
import os
import sys
import time
import traceback
from pathlib import Path


def is_opening(statement):
    starts_cuda = "pycuda.auto" in ast.unparse(statement)
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or (isinstance(statement, (ast.Import, ast.ImportFrom)) and not starts_cuda)


def in_children(run, statements):
    opening = list(itertools.takewhile(is_opening, statements))
    run(opening)
    for _ in sys.stdin:
        start = time.perf_counter()
        if os.fork() == 0:
            status = 0
            try:
                run(statements[len(opening) :])
            except Exception:
                traceback.print_exc()
                status = 1
            sys.stdout.flush()
            os._exit(status)
        status = os.wait()[1]
        print(f"\nDONE {time.perf_counter() - start} {status}", flush=True)


def by_variant(run, statements):
    run(statements[:-1])
    for variant in sys.stdin:
        sys.argv[1:] = [variant.strip()]
        run(statements[-1:])
        print("DONE 0 0", flush=True)


def main():
    mode, path = sys.argv[1], Path(sys.argv[2]).absolute()
    sys.argv, sys.path[0] = [str(path)], str(path.parent)
    names = {"__name__": "__main__", "__file__": str(path)}
    how = in_children if mode == "fork" else by_variant
    how(lambda part: exec(compile(ast.Module(part, []), path, "exec"), names), ast.parse(path.read_bytes()).body)


if __name__ == "__main__":
    main()
