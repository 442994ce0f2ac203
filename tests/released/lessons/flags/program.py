import ctypes
from itertools import product

import numpy as np
import pycuda.driver as drv
from lesson import WRONG
from pycuda.compiler import SourceModule
from pycuda.tools import PageLockedMemoryPool

cuda = ctypes.CDLL("libcuda.so.1")
drv.init()
DEVICEMAP = drv.host_alloc_flags.DEVICEMAP


def device_pointer(array: np.ndarray) -> int:
    """Asks the driver, since only allocated arrays have get_device_pointer()."""
    pointer, name = ctypes.c_uint64(), ctypes.c_char_p()
    if error := cuda.cuMemHostGetDevicePointer_v2(ctypes.byref(pointer), ctypes.c_void_p(array.ctypes.data), 0):
        cuda.cuGetErrorName(error, ctypes.byref(name))
        raise LookupError(name.value.decode())
    return pointer.value


def pinned(kind: str, flags: int) -> np.ndarray:
    if kind == "allocated":
        return drv.pagelocked_empty(1024, np.int32, mem_flags=flags)
    if kind == "pool":
        return PageLockedMemoryPool(drv.PageLockedAllocator(flags)).allocate((1024,), np.int32)
    array = drv.aligned_empty(1024, np.int32)
    cuda.cuMemHostRegister_v2(ctypes.c_void_p(array.ctypes.data), ctypes.c_size_t(array.nbytes), flags)
    return array


def make_mistakes() -> None:
    host, device = np.zeros(1024, np.int32), drv.mem_alloc(4096)
    drv.memcpy_htod(device, host)
    try:
        # show: wrong
        device_pointer(host)  # not pinned

        print("unpinned: no error")
    except LookupError as error:
        print("unpinned:", error)
    try:
        # show: wrong
        drv.memcpy_dtoh(device, host)  # swapped

        print("swapped: no error")
    except Exception as error:
        print("swapped:", type(error).__name__, " ".join(str(error).split()))


def try_memory(kind: str, flags: int) -> tuple[str, bool]:
    write = SourceModule("__global__ void put(int* a) { *a = 7; }").get_function("put")
    try:
        # show: right
        array = pinned(kind, flags)
        array[0] = 0
        pointer = device_pointer(array)
        write(np.intp(pointer), block=(1, 1, 1))
        drv.Context.synchronize()
        works = array[0] == 7

        return "ok" if works else "not written", pointer == array.ctypes.data
    except LookupError as error:
        return str(error), False
    finally:
        if kind == "registered":
            cuda.cuMemHostUnregister(ctypes.c_void_p(array.ctypes.data))


rows = []
for context_flags in [0] if WRONG else [0, drv.ctx_flags.MAP_HOST]:
    context = drv.Device(0).make_context(context_flags)
    if WRONG:
        make_mistakes()
    for kind, flags in [] if WRONG else product(["allocated", "registered", "pool"], [0, DEVICEMAP]):
        rows.append(("MAP_HOST" if context_flags else "no flag", kind, "DEVICEMAP" if flags else "no flag", *try_memory(kind, flags)))
    context.pop()

print("context | memory | its flag | a kernel's write | same pointer")
for *cells, same in rows:
    print(*cells, "yes" if same else "no", sep=" | ")
print("tried:", len(rows))
print("working:", sum(row[3] == "ok" for row in rows))
print("same_pointer:", sum(row[4] for row in rows))
