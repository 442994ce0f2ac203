"""Uploads a pinned table of 16 MiB for each short step, which is the dearest case for --deep. For record_bench.py."""

import itertools

import torch
from turns import Turns

weights = torch.randn(4096, 4096, device="cuda", dtype=torch.bfloat16)
product = torch.empty_like(weights)
host_table = torch.zeros(512, 8192, dtype=torch.int32, pin_memory=True)
table = host_table.cuda()
entries = host_table.numpy()
turns = Turns()
for step in itertools.count():
    if step > 10:
        turns()
    entries[step % 16 * 32 :][:32, step % 8192] = step
    table.copy_(host_table, non_blocking=True)
    table.sum()
    torch.mm(weights, weights, out=product)
    torch.cuda.synchronize()
