"""The fixes that findings show for Numba. Each runs from its "fix:" comment to the next empty line."""

from typing import Any

import harness
import numpy as np
from harness import count, dtype, fill, pieces, replaces, steps, stride, use

vars(np)["row_stack"] = np.vstack  # numba-cuda still names this alias, which NumPy 2.5 dropped

from numba import cuda  # noqa: E402

stream = cuda.stream()
log = cuda.device_array((steps, count // stride), np.float32)
calls: list[None] = []


@cuda.jit
def work(data: Any, rows: Any, row: int) -> None:
    for _ in range(12):
        cuda.nanosleep(500_000)
    for at in range(cuda.grid(1), count, cuda.gridsize(1)):
        if at % stride == 0:
            rows[row, at // stride] = data[at]
        data[at] = data[at] * np.float32(0.5) + np.float32(1)


@cuda.jit
def keep_first(values: Any, step: int, data: Any) -> None:
    values[step] = data[0]


def compute(on_gpu: Any, lane: Any = 0) -> Any:
    work[256, 256, lane](on_gpu, log, len(calls))
    calls.append(None)
    return on_gpu


def take_log() -> object:
    cuda.synchronize()
    seen = log.copy_to_host()[: len(calls)]
    calls.clear()
    return seen


@replaces("fresh", "each")
def one_pinned_array() -> None:
    # fix: pageable-transfer pin-churn pinned-oversize
    # Pin one array before the loop, of the size that you copy, and copy to and from it. These copies block; one that is
    # given a stream needs a wait before the array is used again.
    host, on_gpu = cuda.pinned_array(count, dtype), cuda.device_array(count, dtype)
    for step in range(steps):
        fill(host, step)  # produce the data in it
        on_gpu.copy_to_device(host)
        compute(on_gpu).copy_to_host(host)
        use(host.copy())  # copy what you keep: the next step overwrites host


@replaces("fresh", "last")
def two_pinned_arrays() -> None:
    # fix: async-but-pageable pinned-unused hidden-staging
    # Produce the data in a pinned array, and copy that very array. An asynchronous copy of pinned memory is still under
    # way when its call returns, so wait before you write to that buffer again, or read a download.
    buffers = [(cuda.pinned_array(count, dtype), cuda.event()) for _ in range(2)]
    on_gpu = cuda.device_array(count, dtype)
    for step in range(steps):
        host, copied = buffers[step % 2]
        copied.synchronize()  # its last upload is over
        fill(host, step)
        on_gpu.copy_to_device(host, stream=stream)
        copied.record(stream)
        result = compute(on_gpu, stream)
    result.copy_to_host(host, stream=stream)  # a download
    stream.synchronize()  # before the CPU reads it
    use(host.copy())


@replaces("fresh", "none")
def wait_for_the_upload() -> None:
    # fix: host-buffer-race
    # Wait for the upload before you write to its array again, or drop it. With two arrays in turn, the wait is short.
    host, on_gpu, copied = cuda.pinned_array(count, dtype), cuda.device_array(count, dtype), cuda.event()
    for step in range(steps):
        fill(host, step)
        on_gpu.copy_to_device(host, stream=stream)
        copied.record(stream)
        compute(on_gpu, stream)
        copied.synchronize()  # before host is refilled or dropped


@replaces("fresh", "each")
def use_it_in_place() -> None:
    # fix: copy-of-mapped
    # Pass the mapped array itself to the kernel, with no to_device. It then reads and writes the CPU's own array, so
    # wait for it before the CPU touches that.
    mapped = cuda.mapped_array(count, dtype)
    for step in range(steps):
        fill(mapped, step)
        compute(mapped)
        cuda.synchronize()  # before the CPU reads or refills it
        use(np.array(mapped))


@replaces("fresh", "none")
def one_copy_for_all() -> None:
    # fix: small-transfers
    # Join the pieces, and copy them once. Indexing a device array from Python is a copy each time.
    host, on_gpu = cuda.pinned_array(count, dtype), cuda.device_array(count, dtype)
    for step in range(steps):
        np.concatenate(pieces(step), out=host)
        on_gpu.copy_to_device(host)  # this copy blocks, so host is free again
        compute(on_gpu)


@replaces("chained", "one value of each")
def read_after_the_loop() -> None:
    state = cuda.to_device(harness.batch_of(0))

    # fix: sync-readback
    # Have a kernel store each step's value in a device array, and read that after the loop. Where the value decides
    # whether the loop goes on, the read must stay: make it every few steps, if extra steps do no harm.
    values = cuda.device_array(steps, state.dtype)
    for step in range(steps):
        keep_first[1, 1](values, step, compute(state))
    use(values.copy_to_host())


@replaces("same", "none")
def upload_once() -> None:
    data = harness.batch_of(0)

    # fix: duplicate-transfer
    # A NumPy array given to a kernel goes up and down on every launch. Upload once, and keep that on the GPU. If a step
    # changes its input, give it a copy made on the GPU. This is right only while the CPU does not change the data.
    kept, working = cuda.to_device(data), cuda.device_array_like(data)
    for _ in range(steps):
        working.copy_to_device(kept)
        compute(working)


@replaces("chained", "last")
def stay_on_the_gpu() -> None:
    data = harness.batch_of(0)

    # fix: round-trip
    # A NumPy array given to a kernel goes up and down on every launch. Pass a device array, and download it before the
    # CPU next reads the data.
    state = cuda.to_device(data)
    for _ in range(steps):
        compute(state)
    use(state.copy_to_host())


@replaces("fresh", "none")
def register_it_all() -> None:
    # fix: partial-registration
    # Pin the whole array that is copied, not a slice of it. Once it is pinned, a copy that is given a stream needs a
    # wait.
    host, on_gpu, copied = np.empty(count, dtype), cuda.device_array(count, dtype), cuda.event()
    with cuda.pinned(host):
        for step in range(steps):
            fill(host, step)
            on_gpu.copy_to_device(host, stream=stream)
            copied.record(stream)
            compute(on_gpu, stream)
            copied.synchronize()  # before host is refilled or unpinned


@replaces("fresh", "none")
def two_lanes() -> None:
    # fix: no-overlap
    # If steps do not need each other's results, alternate between two streams. Each has its own pinned source and its
    # own device buffer, and is waited for before its source is refilled.
    lanes = [(cuda.stream(), cuda.pinned_array(count, dtype), cuda.device_array(count, dtype)) for _ in range(2)]
    for step in range(steps):
        lane, host, on_gpu = lanes[step % 2]
        lane.synchronize()  # this lane's last step is over
        fill(host, step)
        on_gpu.copy_to_device(host, stream=lane)
        compute(on_gpu, lane)
    cuda.synchronize()  # before the results are read


def gpus_node() -> None:
    # fix: slow-link
    # Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl --cpunodebind=N
    # --membind=N. The file named here holds the GPU's node.
    card = cuda.get_current_device()
    address = f"{card.PCI_DOMAIN_ID:04x}:{card.PCI_BUS_ID:02x}:{card.PCI_DEVICE_ID:02x}.0"
    print(f"/sys/bus/pci/devices/{address}/numa_node")

    harness.require_listed(address)


gpus_node()
harness.Framework(cuda.to_device, compute, lambda it: it.copy_to_host(), take_log).main()
