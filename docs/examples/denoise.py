"""Takes the noise out of a camera's frames with CuPy."""

import time

import cupy as cp
import numpy as np
from cupyx.scipy import ndimage

frames = np.random.default_rng(0).random((8, 2160, 3840), np.float32)


def denoise(frame: cp.ndarray) -> cp.ndarray:
    return cp.clip(ndimage.gaussian_filter(frame, 1.5) * 1.2, 0, 1)


denoise(cp.zeros(frames.shape[1:], np.float32))  # compiles the kernels
start, brightness = time.perf_counter(), 0.0
for index in range(80):
    frame = cp.asarray(frames[index % len(frames)])
    clean = cp.asnumpy(denoise(frame))
    brightness += clean[::64, ::64].mean()
print(f"brightness {brightness / 80:.4f} in {time.perf_counter() - start:.3f} s")
