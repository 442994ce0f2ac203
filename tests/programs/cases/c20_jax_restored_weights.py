# expect: duplicate-transfer
# allow: none
"""Serve requests with weights that were restored as NumPy arrays."""
import os

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax
import numpy as np

random = np.random.default_rng(0)
weights = random.standard_normal((4096, 2048), np.float32)
predict = jax.jit(lambda weights, request: (weights * request).sum(axis=1))

for _ in range(60):
    answer = np.asarray(predict(weights, random.standard_normal(2048, np.float32)))  # GUILTY duplicate-transfer
assert np.isfinite(answer).all()
