import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as drv
from lesson import WRONG, print_time
from pycuda.tools import PageLockedMemoryPool

n = 1 << 22
ordinary = np.ones(n, np.float32)
on_gpu = drv.mem_alloc(ordinary.nbytes)
pool = PageLockedMemoryPool()


def send(batch: np.ndarray) -> None:
    # show: both
    batch[:] = 1  # send(batch) fills it,
    drv.memcpy_htod(on_gpu, batch)  # and uploads it


def pinned_afresh() -> None:
    # show: wrong
    # For each batch:
    send(drv.pagelocked_empty(n, np.float32))


def from_a_pool() -> None:
    # show: right
    # For each batch, from one pool:
    send(pool.allocate((n,), np.float32))


print_time("pageable", lambda: send(ordinary))
print_time("batch", pinned_afresh if WRONG else from_a_pool)
print("array_bytes:", ordinary.nbytes)
