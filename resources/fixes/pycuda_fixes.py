"""The fixes that findings show for PyCUDA. Each runs from its "fix:" comment to the next empty line."""

from typing import Any

import harness
import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as drv
from harness import count, dtype, fill, pieces, replaces, steps, stride, use
from pycuda import gpuarray
from pycuda.compiler import SourceModule

stream = drv.Stream()
work = SourceModule(harness.KERNEL, no_extern_c=True).get_function("work")
log = gpuarray.empty((steps, count // stride), np.float32)
calls: list[None] = []


def compute(on_gpu: Any, lane: Any = None) -> Any:
    work(on_gpu, log[len(calls)], np.int32(count), np.int32(stride), block=(256, 1, 1), grid=(64, 1), stream=lane)
    calls.append(None)
    return on_gpu


def take_log() -> object:
    drv.Context.synchronize()
    seen = log.get()[: len(calls)]
    calls.clear()
    return seen


@replaces("fresh", "each")
def one_pinned_array() -> None:
    # fix: pageable-transfer pinned-unused pin-churn partial-registration pinned-oversize
    # Lock one array before the loop, of exactly the size that you copy. Fill it in place, upload that array, and give
    # get() a place to land. Assigning to its name, as in host = to_gpu(data), only drops the pinned array. These copies
    # block; the _async ones need a wait before the array is used again.
    host, on_gpu = drv.pagelocked_empty(count, dtype), gpuarray.empty(count, dtype)
    for step in range(steps):
        fill(host, step)  # produce the data in it
        on_gpu.set(host)
        compute(on_gpu).get(ary=host)
        use(host.copy())  # copy what you keep: the next step overwrites host


@replaces("fresh", "last")
def two_pinned_arrays() -> None:
    # fix: async-but-pageable hidden-staging
    # Produce the data in a page-locked array, and copy that very array. An asynchronous copy of pinned memory is still
    # under way when its call returns, so wait before you write to that buffer again, or read a download.
    buffers = [(drv.pagelocked_empty(count, dtype), drv.Event()) for _ in range(2)]
    on_gpu = gpuarray.empty(count, dtype)
    for step in range(steps):
        host, copied = buffers[step % 2]
        copied.synchronize()  # its last upload is over
        fill(host, step)
        on_gpu.set_async(host, stream)
        copied.record(stream)
        result = compute(on_gpu, stream)
    result.get_async(stream, host)  # a download
    stream.synchronize()  # before the CPU reads it
    use(host.copy())


@replaces("fresh", "none")
def wait_for_the_upload() -> None:
    # fix: host-buffer-race
    # Wait for the upload before you write to its array again, or drop it. With two arrays in turn, the wait is short.
    host, on_gpu = drv.pagelocked_empty(count, dtype), gpuarray.empty(count, dtype)
    for step in range(steps):
        fill(host, step)
        on_gpu.set_async(host, stream)
        copied = drv.Event().record(stream)
        compute(on_gpu, stream)
        copied.synchronize()  # before host is refilled or dropped


@replaces("fresh", "each")
def use_it_in_place() -> None:
    # fix: copy-of-mapped
    # In(), Out() and InOut() always copy. Pass the array's device pointer. The kernel then reads and writes the CPU's
    # own array, so wait for it before the CPU touches that.
    mapped = drv.pagelocked_empty(count, dtype, mem_flags=drv.host_alloc_flags.DEVICEMAP)
    for step in range(steps):
        fill(mapped, step)
        compute(np.intp(mapped.base.get_device_pointer()))
        drv.Context.synchronize()  # before the CPU reads or refills it
        use(mapped.copy())


@replaces("fresh", "none")
def one_copy_for_all() -> None:
    # fix: small-transfers
    # Join the pieces, and copy them once.
    host, on_gpu = drv.pagelocked_empty(count, dtype), gpuarray.empty(count, dtype)
    for step in range(steps):
        np.concatenate(pieces(step), out=host)
        on_gpu.set(host)  # this copy blocks, so host is free again
        compute(on_gpu)


@replaces("chained", "one value of each")
def read_after_the_loop() -> None:
    state = gpuarray.to_gpu(harness.batch_of(0))

    # fix: sync-readback
    # Keep results on the GPU, and call get() after the loop. Pass small inputs as kernel arguments. Where the value
    # decides whether the loop goes on, the read must stay: make it every few steps, if extra steps do no harm.
    values = gpuarray.empty(steps, state.dtype)
    for step in range(steps):
        values[step : step + 1] = compute(state)[:1]
    use(values.get())


@replaces("same", "none")
def upload_once() -> None:
    data = harness.batch_of(0)

    # fix: duplicate-transfer
    # In() and InOut() copy on every launch. Upload once, and keep that on the GPU. If a step changes its input, give it
    # a copy made on the GPU. This is right only while the CPU does not change the data.
    kept, working = gpuarray.to_gpu(data), gpuarray.empty(count, dtype)
    for _ in range(steps):
        working[:] = kept
        compute(working)


@replaces("chained", "last")
def stay_on_the_gpu() -> None:
    data = harness.batch_of(0)

    # fix: round-trip
    # InOut() copies both ways on every launch. Pass a GPUArray, and download it before the CPU next reads the data.
    state = gpuarray.to_gpu(data)
    for _ in range(steps):
        compute(state)
    use(state.get())


@replaces("fresh", "none")
def two_lanes() -> None:
    # fix: no-overlap
    # If steps do not need each other's results, alternate between two streams. Each has its own pinned source and its
    # own device buffer, and is waited for before its source is refilled.
    lanes = [(drv.Stream(), drv.pagelocked_empty(count, dtype), gpuarray.empty(count, dtype)) for _ in range(2)]
    for step in range(steps):
        lane, host, on_gpu = lanes[step % 2]
        lane.synchronize()  # this lane's last step is over
        fill(host, step)
        on_gpu.set_async(host, lane)
        compute(on_gpu, lane)
    drv.Context.synchronize()  # before the results are read


def gpus_node() -> None:
    # fix: slow-link
    # Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl --cpunodebind=N
    # --membind=N. The file named here holds the GPU's node.
    address = drv.Context.get_device().pci_bus_id().lower()
    print(f"/sys/bus/pci/devices/{address}/numa_node")

    harness.require_listed(address)


gpus_node()
harness.Framework(gpuarray.to_gpu, compute, lambda it: it.get(), take_log).main()
