# source: https://github.com/pytorch/pytorch/issues/58812
# expect: widened-upload
# allow: pageable-transfer
"""Measure the brightness of a sliding window of 8-bit video frames."""
import sys
import time

import numpy as np
import torch

FIXED = "fixed" in sys.argv[1:]
WINDOW, STEPS, WARM = 16, 100, 2

pixels = np.random.default_rng(0).integers(0, 256, (WARM + STEPS + WINDOW, 3, 384, 384), dtype=np.uint8)
clip = torch.from_numpy(pixels)


def run(first, steps):
    total = torch.zeros((), device="cuda", dtype=torch.float64)
    for step in range(first, first + steps):
        window = clip[step:step + WINDOW]
        if FIXED:  # noqa: SIM108
            batch = window.to("cuda").to(torch.float32)
        else:
            batch = window.to(device="cuda", dtype=torch.float32)  # GUILTY widened-upload
        total += (batch / 255).mean()
    torch.cuda.synchronize()
    return total


run(0, WARM)
start = time.perf_counter()
total = run(WARM, STEPS)
seconds = time.perf_counter() - start

per_frame = pixels.reshape(len(pixels), -1).mean(axis=1) / 255
wanted = sum(per_frame[step:step + WINDOW].mean() for step in range(WARM, WARM + STEPS))
assert abs(total.item() - wanted) < 1e-3
print(f"RESULT {seconds:.4f}")
