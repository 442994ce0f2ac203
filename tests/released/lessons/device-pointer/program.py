import time

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as drv
from lesson import WRONG
from pycuda.compiler import SourceModule

module = SourceModule("""
__global__ void fill(int* a) { a[blockIdx.x] = blockIdx.x; }
__global__ void earlier_work() { for (int nap = 0; nap < 100; ++nap) __nanosleep(1000000); }
""")
fill, earlier_work = module.get_function("fill"), module.get_function("earlier_work")

# show: both
a = drv.pagelocked_empty((10, 10), np.int32, mem_flags=drv.host_alloc_flags.DEVICEMAP)
a_gpu = np.intp(a.base.get_device_pointer())

# The first launch loads the kernel, and that may wait for the GPU.
fill(a_gpu, grid=(100, 1), block=(1, 1, 1))
drv.Context.synchronize()
a[:] = -1
earlier_work(block=(1, 1, 1))
start = time.perf_counter_ns()
if WRONG:
    # show: wrong
    fill(a_gpu, grid=(100, 1), block=(1, 1, 1))
    seen = a.copy()
else:
    # show: right
    fill(a_gpu, grid=(100, 1), block=(1, 1, 1))
    drv.Context.synchronize()
    seen = a.copy()

spent = time.perf_counter_ns() - start
drv.Context.synchronize()
for row in seen:
    print(*(f"{cell:2}" for cell in row))
print(f"cells: {seen.size}\nfilled: {(seen.ravel() == np.arange(100)).sum()}\nspent_ns: {spent}")
