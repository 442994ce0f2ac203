import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as drv
from lesson import WRONG, print_time
from pycuda import gpuarray
from pycuda.compiler import SourceModule

reuse = SourceModule("""__global__ void reuse(const float* a, float* sums, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int read = 0; read < 16; ++read) sum += a[(i + read * (n / 16)) % n];
    sums[i] = sum;
}""").get_function("reuse")
n = np.int32(1 << 24)
shape = {"grid": (int(n) // 256, 1), "block": (256, 1, 1)}
a = drv.pagelocked_zeros(int(n), np.float32, mem_flags=drv.host_alloc_flags.DEVICEMAP)
a[:] = 1
a_gpu, sums = gpuarray.empty(int(n), np.float32), gpuarray.empty(int(n), np.float32)


def in_place() -> None:
    # show: wrong
    mapped = np.intp(a.base.get_device_pointer())
    reuse(mapped, sums, n, **shape)


def after_a_copy() -> None:
    # show: right
    a_gpu.set(a)
    reuse(a_gpu, sums, n, **shape)


print_time("time", in_place if WRONG else after_a_copy)
assert sums[:1].get()[0] == 16
