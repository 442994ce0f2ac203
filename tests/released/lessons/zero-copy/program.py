import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as drv
from lesson import WRONG
from pycuda.compiler import SourceModule

twice = SourceModule("""__global__ void twice(const float* a, float* b) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    b[i] = 2 * a[i];
}""").get_function("twice")
n = 1 << 24
shape = {"grid": (n // 256, 1), "block": (256, 1, 1)}

# show: both
flags = drv.host_alloc_flags.DEVICEMAP
a = drv.pagelocked_zeros(n, np.float32, mem_flags=flags)
b = drv.pagelocked_zeros(n, np.float32, mem_flags=flags)

a[:] = 1
if WRONG:
    # show: wrong
    twice(drv.In(a), drv.Out(b), **shape)
else:
    # show: right
    a_gpu = np.intp(a.base.get_device_pointer())
    b_gpu = np.intp(b.base.get_device_pointer())
    twice(a_gpu, b_gpu, **shape)
    drv.Context.synchronize()

assert (b == 2).all()
print("array_bytes:", a.nbytes)
