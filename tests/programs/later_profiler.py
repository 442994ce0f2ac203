"""later_profiler.py HOW: 10 uploads, then another profiler does this to CUPTI, then 10 more."""

import ctypes
import sys
import time
from pathlib import Path

driver = ctypes.CDLL("libcuda.so.1")
context, device, data = ctypes.c_void_p(), ctypes.c_uint64(), ctypes.create_string_buffer(1 << 20)
driver.cuInit(0)
driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
driver.cuCtxSetCurrent(context)
driver.cuMemAlloc_v2(ctypes.byref(device), len(data))


def upload_ten():
    for _ in range(10):
        assert driver.cuMemcpyHtoD_v2(device, data, ctypes.c_size_t(len(data))) == 0
    driver.cuCtxSynchronize()
    time.sleep(0.3)


@ctypes.CFUNCTYPE(None, *[ctypes.POINTER(ctypes.c_size_t)] * 3)
def lend_buffer(start, size, most_records):
    start[0], size[0], most_records[0] = ctypes.addressof(records), len(records), 0


upload_ten()
records = ctypes.create_string_buffer(1 << 20)
maps = Path("/proc/self/maps").read_text().splitlines()
cupti = ctypes.CDLL(next(line.split()[-1] for line in maps if "libcupti" in line))
if sys.argv[1] == "disable":
    cupti.cuptiActivityDisable(1)
elif sys.argv[1] == "finalize":
    cupti.cuptiFinalize()
else:
    # No Python may run as the process exits, so a harmless C function takes the buffers back.
    cupti.cuptiActivityRegisterCallbacks(lend_buffer, ctypes.CDLL(None).getpid)
upload_ten()
