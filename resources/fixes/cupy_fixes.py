"""The fixes that findings show for CuPy. Each section runs from its "fix:" comment to the next empty line."""

import cupy as cp
import cupyx
import numpy as np

shape = (256, 1024)
data = np.ones(shape, np.float32)
stream = cp.cuda.Stream()

# fix: pageable-transfer async-but-pageable pinned-unused hidden-staging pin-churn
# cp.asarray copies an ordinary array into a pinned buffer first, and get() lands in pageable memory. Keep one
# pinned array, produce the data in it, and use set() and get(out=).
host = cupyx.empty_pinned(shape, np.float32)  # once, outside the loop
on_gpu = cp.empty(shape, np.float32)
host[:] = 1  # produce the data here
on_gpu.set(host)
on_gpu.get(out=host)

# fix: host-buffer-race
# Wait for the upload before you write to its array again. With two arrays in turn, the wait is short.
on_gpu.set(host, stream=stream)
copied = stream.record()
copied.synchronize()  # before the next write to host

# fix: copy-of-mapped
# Wrap the mapped pointer in an array, so that kernels use it in place.
pointer = cp.cuda.runtime.hostAlloc(data.nbytes, cp.cuda.runtime.hostAllocMapped)
memory = cp.cuda.UnownedMemory(pointer, data.nbytes, None, 0)
cp.ndarray(shape, np.float32, cp.cuda.MemoryPointer(memory, 0))[:] = on_gpu * 2
cp.cuda.Device().synchronize()  # before the CPU reads it

# fix: small-transfers
# Stack the pieces, and move them once.
rows = cp.asarray(np.stack([row for row in data]))

# fix: sync-readback
# Keep numbers as arrays on the GPU, and read them after the loop. float(), .item(), print and an if all wait.
total = cp.zeros((), np.float32)
for _ in range(4):
    total += on_gpu.sum()
print(float(total))

# fix: duplicate-transfer round-trip
# Move the array once, before the loop, and keep it on the GPU.
state = cp.asarray(data)
for _ in range(4):
    state *= 0.5
result = state.get()

# fix: pinned-oversize partial-registration
# CuPy's pool rounds pinned blocks up to a power of two. Register the array, with its length in bytes, to lock
# exactly its size.
cp.cuda.runtime.hostRegister(data.ctypes.data, data.nbytes, 0)
on_gpu.set(data)
cp.cuda.Device().synchronize()
cp.cuda.runtime.hostUnregister(data.ctypes.data)  # before the array is freed

# fix: no-overlap
# Alternate between two streams, each with its own arrays, and wait only at the end.
lanes = [(cp.cuda.Stream(non_blocking=True), cp.empty(shape, np.float32)) for _ in range(2)]
for step in range(4):
    lane, buffer = lanes[step % 2]
    with lane:
        buffer.set(host, stream=lane)
        buffer *= 2
cp.cuda.Device().synchronize()

# fix: slow-link
# Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl
# --cpunodebind=N --membind=N. This gives the GPU's address, for /sys/bus/pci/devices/ADDRESS/numa_node.
print(cp.cuda.Device().pci_bus_id)
