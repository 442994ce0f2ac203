"""JAX: NumPy batches are put on the GPU ahead of a short step. JAX's own copy of each is the limit."""

import os

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax
import jax.numpy as jnp
import numpy as np
from timing import time_variants

gpu = jax.sharding.SingleDeviceSharding(jax.devices()[0])
plain = [np.full((4096, 2048), number, np.float32) for number in range(3)]
energy = jax.jit(lambda batch: jnp.square(batch).mean())


def measure(variant, steps=120):
    batches = jax.device_put(plain, gpu.with_memory_kind("pinned_host")) if variant == "park" else plain
    for step in range(steps):
        batch = jax.device_put(batches[step % 3], gpu)
        value = float(energy(batch))
    return value


measure("base", 2)
time_variants(measure, jax.effects_barrier)
