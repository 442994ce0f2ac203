"""It needs kernels.cubin in its working folder: nvcc -cubin -arch=native kernels.cu"""

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as drv
from lesson import WRONG, print_time
from pycuda import gpuarray

module = drv.module_from_file("kernels.cubin")
a = gpuarray.zeros(1 << 22, np.float32)


def time_kernel(name: str, label: str) -> None:
    kernel = module.get_function(name)
    print_time(label, lambda: kernel(a, np.float32(-1), grid=(a.size // 256, 1), block=(256, 1, 1)))


time_kernel("whole", "whole")
if WRONG:
    # show: wrong
    time_kernel("early", "part")
else:
    # show: right
    time_kernel("guarded", "part")  # never = -1
