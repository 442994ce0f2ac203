# source: https://github.com/vllm-project/vllm/pull/29941
# expect: mapped-reread
# allow: none
"""Apply two large projections, offloaded to host memory, to a batch of tokens."""
import sys
import time

import numpy as np

np.row_stack = np.vstack  # numba-cuda still names this alias, which NumPy 2.5 dropped

from numba import cuda  # noqa: E402

FIXED = "fixed" in sys.argv[1:]
TOKENS, DEPTH, OUTPUTS, PASSES = 32, 128, 1 << 18, 10  # each projection is 128 MiB


@cuda.jit
def project(tokens, weights, out):
    column = cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x
    row = cuda.blockIdx.y * 4
    a = np.float32(0)
    b = np.float32(0)
    c = np.float32(0)
    d = np.float32(0)
    for k in range(weights.shape[0]):
        w = weights[k, column]
        a += tokens[row, k] * w
        b += tokens[row + 1, k] * w
        c += tokens[row + 2, k] * w
        d += tokens[row + 3, k] * w
    out[row, column] = a
    out[row + 1, column] = b
    out[row + 2, column] = c
    out[row + 3, column] = d


GRID, BLOCK = (OUTPUTS // 256, TOKENS // 4), 256
ramp = (np.arange(OUTPUTS + DEPTH + 2) % 7).astype(np.float32)
host_tokens = np.random.default_rng(0).integers(0, 4, (TOKENS, DEPTH)).astype(np.float32)
tokens = cuda.to_device(host_tokens)

heads, outputs, slots, streams = [], [], [], []
for index in range(2):
    if FIXED:
        head = cuda.pinned_array((DEPTH, OUTPUTS), dtype=np.float32)
        slots.append(cuda.device_array((DEPTH, OUTPUTS), dtype=np.float32))
        streams.append(cuda.stream())
    else:
        head = cuda.mapped_array((DEPTH, OUTPUTS), dtype=np.float32)  # GUILTY mapped-reread
    plain = np.asarray(head)
    for k in range(DEPTH):
        plain[k] = ramp[index + k:index + k + OUTPUTS]
    heads.append(head)
    outputs.append(cuda.device_array((TOKENS, OUTPUTS), dtype=np.float32))
cuda.synchronize()


def run(passes):
    for _ in range(passes):
        for i in range(2):
            if FIXED:  # one head is fetched while the other is in use
                slots[i].copy_to_device(heads[i], stream=streams[i])
                project[GRID, BLOCK, streams[i]](tokens, slots[i], outputs[i])
            else:
                project[GRID, BLOCK](tokens, heads[i], outputs[i])  # GUILTY mapped-reread
    cuda.synchronize()


run(1)
start = time.perf_counter()
run(PASSES)
seconds = time.perf_counter() - start

for index in range(2):
    got = outputs[index][TOKENS - 1][:256].copy_to_host()
    block = np.stack([ramp[index + k:index + k + 256] for k in range(DEPTH)])
    assert np.array_equal(got, host_tokens[-1] @ block)
print(f"RESULT {seconds:.4f}")
