"""cupy_twins.py hidden-staging faulty|fixed: as twins.cu, for the fault that only a framework has."""

import sys
import time

import cupy as cp
import cupyx
import numpy as np

fixed = sys.argv[2] == "fixed"
count = 8 << 20
on_gpu = cp.zeros(count, np.float32)
plain = np.ones(count, np.float32)
cp.cuda.Device().synchronize()

start = time.perf_counter_ns()
host = cupyx.empty_pinned(count, np.float32) if fixed else plain
for step in range(60):
    host[0] = step
    if fixed:
        on_gpu.set(host)
    else:
        on_gpu = cp.asarray(host)  # GUILTY hidden-staging
    cp.cuda.Device().synchronize()
print("RESULT", time.perf_counter_ns() - start, 0)
