"""Parks an array in pinned_host memory between steps, which takes no copy by the CPU.

expect: none
"""

import os
import time

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax
import jax.numpy as jnp

state = jnp.zeros(1 << 23, jnp.float32)
on_the_gpu = state.sharding
for _ in range(24):
    parked = jax.block_until_ready(jax.device_put(state, on_the_gpu.with_memory_kind("pinned_host")))
    time.sleep(0.008)
    state = jax.block_until_ready(jax.device_put(parked, on_the_gpu) * 2)
