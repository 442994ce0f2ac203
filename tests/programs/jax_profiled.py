"""Known transfers under JAX's own profiler: `jax_profiled.py FOLDER [python]`.

Each of 12 steps uploads 8 MiB from NumPy and 2 MiB from pinned_host, and downloads 1 MiB.
"""

import sys

import jax
import jax.numpy as jnp
import numpy as np

gpu = jax.sharding.SingleDeviceSharding(jax.devices()[0])
batch = np.ones((2048, 1024), np.float32)
parked = jax.device_put(np.ones((1024, 512), np.float32), gpu.with_memory_kind("pinned_host"))


@jax.jit
def project(rows, weights):
    return jnp.tanh(rows @ weights)[:512]


def step():
    rows = jax.device_put(batch, gpu)
    weights = jax.device_put(parked, gpu)
    return np.asarray(project(rows, weights))


step()
options = jax.profiler.ProfileOptions()
options.python_tracer_level = int("python" in sys.argv[2:])
with jax.profiler.trace(sys.argv[1], profiler_options=options):
    for number in range(12):
        with jax.profiler.StepTraceAnnotation("train", step_num=number):
            step()
