"""The fixes that findings show for PyCUDA. Each section runs from its "fix:" comment to the next empty line."""

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as drv
from pycuda import gpuarray
from pycuda.compiler import SourceModule
from pycuda.tools import PageLockedMemoryPool

shape = (256, 1024)
data = np.ones(shape, np.float32)
stream = drv.Stream()
kernel = SourceModule("__global__ void work(float* a) { a[threadIdx.x] += 1; }").get_function("work")

# fix: pageable-transfer async-but-pageable pinned-unused hidden-staging
# Fill a page-locked array in place, upload that array, and give get() a place to land. Assigning to its name,
# as in host = to_gpu(data), only drops the pinned array.
host = drv.pagelocked_empty(shape, np.float32)  # once, outside the loop
host[:] = 1  # produce the data here
on_gpu = gpuarray.to_gpu(host)
on_gpu.get(ary=host)

# fix: host-buffer-race
# Wait for the upload before you write to its array or drop it. With two arrays in turn, the wait is short.
on_gpu.set_async(host, stream)
copied = drv.Event().record(stream)
copied.synchronize()  # before the next write to host

# fix: copy-of-mapped
# In(), Out() and InOut() always copy. Pass the array's device pointer.
mapped = drv.pagelocked_zeros(shape, np.float32, mem_flags=drv.host_alloc_flags.DEVICEMAP)
kernel(np.intp(mapped.base.get_device_pointer()), block=(256, 1, 1))
drv.Context.synchronize()  # before the CPU reads it

# fix: small-transfers
# Stack the pieces, and copy them once.
on_gpu.set(np.stack([row for row in data]))

# fix: sync-readback
# Keep results on the GPU, and call get() after the loop. Pass small inputs as kernel arguments.
total = gpuarray.zeros((), np.float32)
for _ in range(4):
    total += gpuarray.sum(on_gpu)
print(total.get())

# fix: duplicate-transfer round-trip
# In() and InOut() copy on every launch. Upload once, and pass the GPUArray.
state = gpuarray.to_gpu(data)
for _ in range(4):
    kernel(state, block=(256, 1, 1))
result = state.get()

# fix: pin-churn
# Allocate before the loop, or take blocks from a pool, which keeps them pinned.
pool = PageLockedMemoryPool()
for _ in range(4):
    state.get(ary=pool.allocate(shape, np.float32))

# fix: partial-registration pinned-oversize
# Pin exactly the array that is copied: all of it, and no more. A pool rounds its blocks up.
exact = drv.pagelocked_zeros(shape, np.float32)
state.set(exact)

# fix: no-overlap
# Alternate between two streams, each with its own arrays, and wait only at the end.
lanes = [(drv.Stream(), gpuarray.empty(shape, np.float32)) for _ in range(2)]
for step in range(4):
    lane, buffer = lanes[step % 2]
    buffer.set_async(host, lane)
    kernel(buffer, block=(256, 1, 1), stream=lane)
drv.Context.synchronize()

# fix: slow-link
# Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl
# --cpunodebind=N --membind=N. This gives the GPU's address, for /sys/bus/pci/devices/ADDRESS/numa_node.
print(drv.Device(0).pci_bus_id())
