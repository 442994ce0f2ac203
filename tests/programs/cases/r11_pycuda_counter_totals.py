# source: https://github.com/chelsea0x3b/cudarc/issues/579
# expect: write-combined-read
# allow: none
"""Download a block of counters after each launch, and total it on the CPU."""
import sys
import time

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

FIXED = "fixed" in sys.argv[1:]
COUNT, ROUNDS, WARM = 1 << 18, 40, 1  # 2 MiB a round

tally = SourceModule("""
__global__ void tally(unsigned long long *counters, int number) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    counters[i] = 3ull * i + number;
}
""").get_function("tally")

on_gpu = cuda.mem_alloc(COUNT * 8)
flags = 0 if FIXED else cuda.host_alloc_flags.WRITECOMBINED
counters = cuda.pagelocked_empty(COUNT, np.uint64, mem_flags=flags)  # GUILTY write-combined-read


def run(first, rounds):
    totals = []
    for number in range(first, first + rounds):
        tally(on_gpu, np.int32(number), block=(256, 1, 1), grid=(COUNT // 256, 1))
        cuda.memcpy_dtoh(counters, on_gpu)  # GUILTY write-combined-read
        totals.append(int(counters.sum()))  # GUILTY write-combined-read
    cuda.Context.synchronize()
    return totals


run(0, WARM)
start = time.perf_counter()
totals = run(WARM, ROUNDS)
seconds = time.perf_counter() - start

assert totals == [3 * COUNT * (COUNT - 1) // 2 + n * COUNT for n in range(WARM, WARM + ROUNDS)]
print(f"RESULT {seconds:.4f}")
