"""again.py fork|variants SCRIPT runs a script once for each line of its input, and answers with DONE SECONDS STATUS.

fork: its opening imports run once, and the rest in a new child each time, which starts CUDA anew and then
prints its time from there, without the making of contexts, as INNER SECONDS.
variants: for a script that ends with h.run(main). It is set up once, and each line names a variant to time.
"""

import ast
import ctypes
import itertools
import os
import sys
import time
import traceback
from pathlib import Path


def makes_context(statement):
    """PyCUDA does not use the primary context, and making its own varies as starting CUDA does."""
    is_simple = isinstance(statement, (ast.Import, ast.ImportFrom, ast.Assign))
    return is_simple and any(word in ast.unparse(statement) for word in ("pycuda.auto", ".make_context("))


def is_opening(statement):
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or (isinstance(statement, (ast.Import, ast.ImportFrom)) and not makes_context(statement))


def in_children(run, statements):
    opening = list(itertools.takewhile(is_opening, statements))
    parts = [(untimed, list(part)) for untimed, part in itertools.groupby(statements[len(opening) :], makes_context)]
    # They may all import at once, on any core: the time of that is not the script's.
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, range(os.cpu_count()))
    run(opening)
    for task in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(task), cores)
    print("READY", flush=True)
    for _ in sys.stdin:
        start = time.perf_counter()
        if os.fork() == 0:
            status = 0
            try:
                driver = ctypes.CDLL("libcuda.so.1")
                driver.cuInit(0)
                driver.cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_void_p()), 0)
                inner = 0
                for untimed, part in parts:
                    start = time.perf_counter()
                    run(part)
                    inner += 0 if untimed else time.perf_counter() - start
                print(f"\nINNER {inner}")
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
