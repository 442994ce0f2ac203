import ctypes
import time
from ctypes import c_size_t, c_void_p

import numpy as np
import pycuda.autoinit  # noqa: F401
from lesson import WRONG, print_time
from pycuda import gpuarray
from pycuda.tools import PageLockedMemoryPool

cuda = ctypes.CDLL("libcuda.so.1")
data = np.ones(1 << 23, np.float32)
pool = PageLockedMemoryPool()


def rebound() -> None:
    # show: wrong
    buffer = pool.allocate(data.shape, data.dtype)
    buffer = gpuarray.to_gpu(data)
    result = buffer.get()

    assert result[0] == 1


if WRONG:
    print_time("time", rebound)
else:
    # show: right
    buffer = pool.allocate(data.shape, data.dtype)
    buffer[:] = 1  # produce the data in it

    def filled() -> None:
        # show: right
        on_gpu = gpuarray.to_gpu(buffer)
        on_gpu.get(ary=buffer)

    print_time("time", filled)
    start = time.perf_counter_ns()
    # show: right
    # Or pin an array that exists:
    at, size = c_void_p(data.ctypes.data), data.nbytes
    cuda.cuMemHostRegister_v2(at, c_size_t(size), 0)

    print("register_ns:", time.perf_counter_ns() - start)
    # show: right
    on_gpu = gpuarray.to_gpu(data)
    cuda.cuMemHostUnregister(at)

print("array_bytes:", data.nbytes)
