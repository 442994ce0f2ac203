"""`program.py base,pin 3` times two variants of a program three times, in turn."""

import sys
import time


def time_variants(run, wait):
    variants = sys.argv[1].split(",") if len(sys.argv) > 1 else ["base"]
    for variant in variants * (int(sys.argv[2]) if len(sys.argv) > 2 else 1):
        wait()
        start = time.perf_counter()
        result = run(variant)
        wait()
        print(f"RESULT {sys.argv[0]} {variant} {time.perf_counter() - start:.4f} {result}", flush=True)
        # So that the next variant pays for its own pinning.
        if torch := sys.modules.get("torch"):
            torch._C._host_emptyCache()
        if cupy := sys.modules.get("cupy"):
            cupy.get_default_pinned_memory_pool().free_all_blocks()
