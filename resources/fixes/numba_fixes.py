"""The fixes that findings show for Numba. Each section runs from its "fix:" comment to the next empty line."""

import numpy as np

np.row_stack = np.vstack  # numba-cuda still names this alias, which NumPy 2.5 dropped

from numba import cuda  # noqa: E402

count = 1 << 18
data = np.ones(count, np.float32)
stream = cuda.stream()


@cuda.jit
def kernel(values: np.ndarray) -> None:
    values[cuda.grid(1)] += 1


# fix: pageable-transfer async-but-pageable pinned-unused hidden-staging pin-churn pinned-oversize
# Keep one pinned array of the size that you copy, produce the data in it, and copy to and from that array.
host = cuda.pinned_array(count, np.float32)  # once, outside the loop
host[:] = 1  # produce the data here
on_gpu = cuda.to_device(host, stream=stream)
on_gpu.copy_to_host(host, stream=stream)
stream.synchronize()

# fix: host-buffer-race
# Wait for the upload before you write to its array again. With two arrays in turn, the wait is short.
on_gpu.copy_to_device(host, stream=stream)
stream.synchronize()  # before the next write to host

# fix: copy-of-mapped
# Pass the mapped array itself to the kernel, with no to_device.
mapped = cuda.mapped_array(count, np.float32)
kernel[count // 256, 256](mapped)
cuda.synchronize()  # before the CPU reads it

# fix: small-transfers
# Join the pieces, and copy them once. Indexing a device array from Python is a copy each time.
on_gpu = cuda.to_device(np.concatenate(np.split(data, 64)))

# fix: duplicate-transfer round-trip sync-readback
# A NumPy array given to a kernel goes up and down on every launch. Pass a device array, and read it after the loop.
state = cuda.to_device(data)
for _ in range(4):
    kernel[count // 256, 256](state)
result = state.copy_to_host()

# fix: partial-registration
# Pin the whole array that is copied, not a slice of it.
with cuda.pinned(data):
    state.copy_to_device(data)

# fix: no-overlap
# Alternate between two streams, each with its own arrays, and wait only at the end.
lanes = [(cuda.stream(), cuda.device_array(count, np.float32)) for _ in range(2)]
for step in range(4):
    lane, buffer = lanes[step % 2]
    buffer.copy_to_device(host, stream=lane)
    kernel[count // 256, 256, lane](buffer)
cuda.synchronize()

# fix: slow-link
# Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl
# --cpunodebind=N --membind=N. This gives the GPU's address, for /sys/bus/pci/devices/ADDRESS/numa_node.
card = cuda.get_current_device()
print(f"{card.PCI_DOMAIN_ID:04x}:{card.PCI_BUS_ID:02x}:{card.PCI_DEVICE_ID:02x}.0")
