"""What the advice for JAX and Flax is run with."""

import math
import os
import timeit
from typing import Any

import harness
import jax
import jax.numpy as jnp
import numpy as np

# JAX reads these when it first uses the GPU.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
os.environ["XLA_FLAGS"] = "--xla_gpu_autotune_level=0"

_log: list[jax.Array] = []
_ballast = jnp.full((1536, 1536), 1 / 2048, jnp.bfloat16)


@jax.jit
def _product(square: jax.Array) -> tuple[jax.Array, jax.Array]:
    square = square @ square
    return square, square[0, 0] >= 0


def _lag(products: int) -> jax.Array:
    square, is_late = _ballast, _at_once
    for _ in range(products):
        square, is_late = _product(square)
    return is_late


@jax.jit
def _work(data: jax.Array, is_late: jax.Array) -> tuple[jax.Array, jax.Array]:
    flat = data.reshape(-1)
    # The result waits for the products, and is the same whatever they are.
    return jnp.where(is_late, data + 1, 0), flat[:: max(flat.size // harness.samples, 1)]


_at_once = jnp.array(True)
_product_us = min(timeit.repeat(lambda: _lag(4).block_until_ready(), number=1, repeat=20)) * 1e6 / 4


def compute(data: Any) -> jax.Array:
    result, seen = _work(data, _lag(math.ceil(harness.run.lag_us / _product_us)))
    _log.append(seen)
    return result


look_at = compute


def take_log() -> object:
    jax.block_until_ready(_log)
    seen = np.concatenate(jax.device_get(_log)) if _log and not harness.run.is_timed else np.empty(0)
    _log.clear()
    return seen
