"""CuPy: the spectra of blocks of samples, brought back to NumPy. The transfers are the limit."""

import cupy as cp
import cupyx
import numpy as np
from timing import time_variants

SHAPE = (512, 8192)
recording = np.random.default_rng(0).random(SHAPE, np.float32)
block = cp.empty(SHAPE, np.float32)


def analyse(variant, blocks=200):
    empty = cupyx.empty_pinned if variant == "pin" else np.empty
    samples, power = empty(SHAPE, np.float32), empty(SHAPE, np.float32)
    samples[:] = recording
    for number in range(blocks):
        samples[0, 0] = number
        block.set(samples)
        cp.abs(cp.fft.fft(block)).get(out=power)
    return float(power[0, 0])


analyse("base", 2)
time_variants(analyse, cp.cuda.Device().synchronize)
