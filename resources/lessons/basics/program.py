import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as drv
from lesson import WRONG, print_time

n = 1 << 24
if WRONG:  # noqa: SIM108 (each branch is shown by itself)
    # show: wrong
    array = np.empty(n, np.float32)
else:
    # show: right
    array = drv.pagelocked_empty(n, np.float32)

array[:] = 1
on_gpu = drv.mem_alloc(array.nbytes)


def upload() -> None:
    if WRONG:
        # show: wrong
        drv.memcpy_htod(on_gpu, array)  # staged
    else:
        # show: right
        drv.memcpy_htod(on_gpu, array)  # direct


print_time("upload", upload)
