"""What the advice for JAX and Flax is run with."""

import os
from functools import partial
from typing import Any

import harness
import jax
import jax.numpy as jnp
import numpy as np

# JAX reads these when it first uses the GPU.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
os.environ["XLA_FLAGS"] = "--xla_gpu_autotune_level=0"

PRODUCT_US = 400
_log: list[jax.Array] = []
_ballast = jnp.full((4096, 4096), 1 / 4096, jnp.float32)


@partial(jax.jit, static_argnums=1)
def _lag(square: jax.Array, products: int) -> jax.Array:
    for _ in range(products):
        square = square @ square
    return square[0, 0] >= 0


@jax.jit
def _work(data: jax.Array, is_late: jax.Array) -> tuple[jax.Array, jax.Array]:
    flat = data.reshape(-1)
    # The result waits for the products, and is the same whatever they are.
    return jnp.where(is_late, data + 1, 0), flat[:: max(flat.size // harness.samples, 1)]


_at_once = jnp.array(True)


def compute(data: Any) -> jax.Array:
    products = harness.run.lag_us // PRODUCT_US
    result, seen = _work(data, _lag(_ballast, products) if products else _at_once)
    _log.append(seen)
    return result


look_at = compute


def take_log() -> object:
    jax.block_until_ready(_log)
    seen = np.asarray(jnp.concatenate(_log)) if _log and not harness.run.is_timed else np.empty(0)
    _log.clear()
    return seen
