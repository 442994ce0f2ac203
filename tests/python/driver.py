"""A few calls of the CUDA driver, real or fake, through ctypes."""

import ctypes
from functools import cache

MIB = 1 << 20


@cache
def cuda():
    library = ctypes.CDLL("libcuda.so.1")
    context = ctypes.c_void_p()
    assert library.cuInit(0) == 0
    assert library.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert library.cuCtxSetCurrent(context) == 0
    return library


def _allocate(function, size, *flags):
    address = ctypes.c_void_p()
    assert function(ctypes.byref(address), ctypes.c_size_t(size), *flags) == 0
    return address


def on_device(size):
    return _allocate(cuda().cuMemAlloc_v2, size)


def pinned(size):
    return _allocate(cuda().cuMemHostAlloc, size, 0)


def pageable(size):
    return ctypes.create_string_buffer(size)


def upload(device, host, size):
    assert cuda().cuMemcpyHtoDAsync_v2(device, host, ctypes.c_size_t(size), None) == 0
    assert cuda().cuStreamSynchronize(None) == 0


def upload_often(host_memory, size=16 * MIB, times=40):
    device, host = on_device(size), host_memory(size)
    for _ in range(times):
        upload(device, host, size)
    cuda().cuMemFree_v2(device)
