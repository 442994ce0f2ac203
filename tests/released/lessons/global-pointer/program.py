"""It needs kernels.cubin in its working folder: nvcc -cubin -arch=native kernels.cu"""

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as drv
from lesson import WRONG

# show: both
module = drv.module_from_file("kernels.cubin")
my_array, size = module.get_global("my_array")

values = drv.pagelocked_zeros(16, np.float32, mem_flags=drv.host_alloc_flags.DEVICEMAP)
values[:] = 1.5
on_gpu = drv.to_device(values)


def show(array: int, is_mapped: bool) -> None:
    module.get_function("show")(np.uintp(array), np.int32(is_mapped), block=(1, 1, 1))
    drv.Context.synchronize()


if WRONG:
    # show: wrong
    drv.memcpy_htod(my_array, values[:2])
    show(int(on_gpu), False)
else:
    # show: right
    address = np.array([int(on_gpu)], np.uintp)
    drv.memcpy_htod(my_array, address)
    show(int(on_gpu), False)
    # Or mapped memory:
    address[0] = values.base.get_device_pointer()
    drv.memcpy_htod(my_array, address)
    show(address[0], True)

print(f"global_bytes: {size}\narray_bytes: {values.nbytes}")
