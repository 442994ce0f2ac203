"""The fixes that findings show for JAX. Each section runs from its "fix:" comment to the next empty line."""

import os

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
import numpy as np  # noqa: E402

data = np.ones((256, 1024), np.float32)
batches = [data] * 4
step = jax.jit(lambda values: values + 1)
on_gpu = jnp.asarray(data)

# fix: hidden-staging pageable-transfer async-but-pageable pinned-unused pin-churn
# np.asarray and device_put go through JAX's own pinned buffer, with a CPU copy. Keep data that you only park on
# the host in pinned_host memory; where NumPy must have it, move less, or start the copy early.
pinned = on_gpu.sharding.with_memory_kind("pinned_host")
parked = jax.device_put(on_gpu, pinned)
back = jax.device_put(parked, on_gpu.sharding)
back.copy_to_host_async()  # np.asarray(back) later finds it there

# fix: pinned-oversize
# JAX's pinned pool grows in powers of two, to fit the largest transfer. Move a large array in parts.
parts = [np.asarray(part) for part in jnp.split(on_gpu, 4)]

# fix: host-buffer-race
# Wait for the upload before you write to its array again.
on_gpu = jax.device_put(data).block_until_ready()

# fix: small-transfers
# Stack the pieces, and move them once.
rows = jax.device_put(np.stack([row for row in data]))

# fix: sync-readback duplicate-transfer round-trip
# Upload once, keep values as JAX arrays through the loop, and read them after it.
state = jax.device_put(data)
for _ in range(4):
    state = step(state)
print(float(state.sum()))

# fix: no-overlap
# Start the next upload before you use this one, and do not block in between.
coming = jax.device_put(batches[0])
for batch in batches[1:]:
    current, coming = coming, jax.device_put(batch)
    result = step(current)

# fix: slow-link
# Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl
# --cpunodebind=N --membind=N. This gives the GPU's address, for /sys/bus/pci/devices/ADDRESS/numa_node.
print(os.popen("nvidia-smi --query-gpu=pci.bus_id --format=csv,noheader").read())
