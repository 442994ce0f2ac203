# expect: mostly-unchanged
# allow: none
"""Find the cheapest route in each column, as a few rows of costs change."""
import cupy as cp
import numpy as np

costs = np.random.default_rng(0).random((2048, 2048), np.float32)
for step in range(60):
    costs[4 * step : 4 * step + 4] += 1
    cheapest = cp.asarray(costs).min(axis=0)  # GUILTY mostly-unchanged
assert cheapest.sum() > 0
