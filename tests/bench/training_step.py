"""A launch-bound PyTorch training step, for record_bench.py. `profiler` runs it under torch.profiler."""

import os
import sys

import torch
from turns import Turns

WIDTH = 128
layers = [
    layer for _ in range(12) for layer in (torch.nn.Linear(WIDTH, WIDTH), torch.nn.LayerNorm(WIDTH), torch.nn.GELU())
]
model = torch.nn.Sequential(*layers).cuda()
optimizer = torch.optim.AdamW(model.parameters())
batch = torch.randn(32, WIDTH).pin_memory()


def step() -> float:
    optimizer.zero_grad()
    loss = model(batch.to("cuda", non_blocking=True)).square().mean()
    loss.backward()
    optimizer.step()
    return loss.item()


if "profiler" in sys.argv:
    torch.profiler.profile(with_stack=True).start()
for _ in range(30):
    step()
turns = Turns()
try:
    while True:
        turns()
        step()
finally:
    if "profiler" in sys.argv:
        os._exit(0)  # Stopping it would take minutes, and is not what is measured.
