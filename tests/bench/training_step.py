"""A launch-bound PyTorch training step. Prints its mean nanoseconds; `profiler` runs it under torch.profiler."""

import contextlib
import sys
import time

import torch

WIDTH, STEPS = 128, 400
layers = [layer for _ in range(12) for layer in (torch.nn.Linear(WIDTH, WIDTH), torch.nn.LayerNorm(WIDTH), torch.nn.GELU())]
model = torch.nn.Sequential(*layers).cuda()
optimizer = torch.optim.AdamW(model.parameters())
batch = torch.randn(32, WIDTH).pin_memory()


def step() -> float:
    optimizer.zero_grad()
    loss = model(batch.to("cuda", non_blocking=True)).square().mean()
    loss.backward()
    optimizer.step()
    return loss.item()


with torch.profiler.profile(with_stack=True) if "profiler" in sys.argv else contextlib.nullcontext():
    for _ in range(30):
        step()
    steps = STEPS // 8 if "profiler" in sys.argv else STEPS
    start = time.perf_counter_ns()
    for _ in range(steps):
        step()
    print("RESULT", (time.perf_counter_ns() - start) // steps, 0, flush=True)
