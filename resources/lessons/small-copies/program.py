import time

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as drv
from lesson import WRONG
from pycuda.compiler import SourceModule

module = SourceModule("""
__global__ void from_memory(const float* factor, float* result) { __nanosleep(5000); *result = 2 * *factor; }
__global__ void by_value(float factor, float* result) { __nanosleep(5000); *result = 2 * factor; }
""")
from_memory = module.get_function("from_memory").prepare("PP")
by_value = module.get_function("by_value").prepare("fP")
one = (1, 1, 1)
factors, kept = np.arange(1000, dtype=np.float32), np.zeros(1000, np.float32)
factor_gpu, kept_gpu = drv.mem_alloc(4), drv.mem_alloc(kept.nbytes)
# The first launch loads a kernel.
from_memory.prepared_call(one, one, factor_gpu, kept_gpu)
by_value.prepared_call(one, one, 0, kept_gpu)
drv.Context.synchronize()

start = time.perf_counter_ns()
if WRONG:
    # show: wrong
    for i in range(1000):
        drv.memcpy_htod(factor_gpu, factors[i : i + 1])
        from_memory.prepared_call(one, one, factor_gpu, kept_gpu)
        drv.memcpy_dtoh(kept[i : i + 1], kept_gpu)
else:
    # show: right
    for i in range(1000):
        by_value.prepared_call(one, one, i, int(kept_gpu) + 4 * i)
    drv.memcpy_dtoh(kept, kept_gpu)

print(f"last: {kept[-1]:g}\nloop_ns: {time.perf_counter_ns() - start}")
