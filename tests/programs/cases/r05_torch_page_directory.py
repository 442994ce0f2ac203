# source: https://github.com/vllm-project/vllm/pull/11401
# expect: mostly-unchanged
# allow: no-overlap
"""Keep a decode loop's table of cache pages current on the GPU."""
import sys
import time

import numpy as np
import torch

FIXED = "fixed" in sys.argv[1:]
REQUESTS, PAGES, GROWING, STEPS, WARM = 512, 8192, 32, 800, 3

torch.manual_seed(0)
state = torch.randn(4096, 4096, device="cuda", dtype=torch.bfloat16)
weights = torch.randn(4096, 4096, device="cuda", dtype=torch.bfloat16)
hidden = torch.empty_like(state)

host_table = torch.zeros(REQUESTS, PAGES, dtype=torch.int32, pin_memory=True)
entries = host_table.numpy()
lengths = np.random.default_rng(0).integers(100, 6000, REQUESTS)
for row, length in enumerate(lengths):
    entries[row, :length] = np.arange(1, length + 1)
table = host_table.to("cuda")
if FIXED:
    host_changes = torch.zeros(2, GROWING, dtype=torch.int64, pin_memory=True)

seen = torch.zeros((), device="cuda", dtype=torch.int64)
current, wanted = int(entries.sum(dtype=np.int64)), 0


def decode(step):
    global current, wanted
    rows = (step * GROWING + np.arange(GROWING)) % REQUESTS
    columns = lengths[rows]
    pages = 10000 + step * GROWING + np.arange(GROWING)
    entries[rows, columns] = pages
    lengths[rows] += 1
    current += int(pages.sum())
    wanted += current

    if FIXED:
        host_changes.numpy()[:] = (rows * PAGES + columns, pages)
        changes = host_changes.to("cuda", non_blocking=True)
        table.view(-1).index_copy_(0, changes[0], changes[1].to(torch.int32))
    else:
        table.copy_(host_table, non_blocking=True)  # GUILTY mostly-unchanged
    seen.add_(table.sum())  # stands in for attention, which reads the table
    torch.mm(state, weights, out=hidden)
    torch.cuda.synchronize()  # the scheduler needs this step before it plans the next


for step in range(WARM):
    decode(step)
start = time.perf_counter()
for step in range(WARM, WARM + STEPS):
    decode(step)
seconds = time.perf_counter() - start

assert seen.item() == wanted
print(f"RESULT {seconds:.4f}")
