"""The fixes that findings show for CuPy. Each runs from its "fix:" comment to the next empty line."""

import ctypes

import cupy as cp
import cupyx
import harness
import numpy as np
from harness import count, dtype, fill, pieces, replaces, steps, stride, use

work = cp.RawKernel(harness.KERNEL, "work")
log = cp.zeros((steps, count // stride), np.float32)
calls: list[None] = []


def compute(on_gpu: cp.ndarray) -> cp.ndarray:
    work((64,), (256,), (on_gpu, log[len(calls)], np.int32(count), np.int32(stride)))
    calls.append(None)
    return on_gpu


def take_log() -> object:
    cp.cuda.Device().synchronize()
    seen = log[: len(calls)].get()
    calls.clear()
    return seen


@replaces("fresh", "each")
def one_pinned_array() -> None:
    # fix: pageable-transfer pin-churn
    # get() lands in pageable memory, and cp.asarray copies an ordinary array into a pinned buffer first. Pin one array
    # before the loop, and use get(out=) and set(). From pinned memory, set() returns before it has read the array.
    host, on_gpu = cupyx.empty_pinned(count, dtype), cp.empty(count, dtype)
    for step in range(steps):
        fill(host, step)  # produce the data in it
        on_gpu.set(host)
        cp.cuda.get_current_stream().synchronize()  # before host is written again
        compute(on_gpu).get(out=host)
        use(host.copy())  # copy what you keep: the next step overwrites host


@replaces("fresh", "last")
def two_pinned_arrays() -> None:
    # fix: async-but-pageable pinned-unused hidden-staging
    # cp.asarray copies an ordinary array into a pinned buffer first. Produce the data in a pinned array, and upload
    # that with set(). An asynchronous copy of pinned memory is still under way when its call returns, so wait before
    # you write to that buffer again, or read a download.
    buffers = [(cupyx.empty_pinned(count, dtype), cp.cuda.Event()) for _ in range(2)]
    on_gpu = cp.empty(count, dtype)
    for step in range(steps):
        host, copied = buffers[step % 2]
        copied.synchronize()  # its last upload is over
        fill(host, step)
        on_gpu.set(host)
        copied.record()
        result = compute(on_gpu)
    result.get(out=host, blocking=False)  # a download
    cp.cuda.get_current_stream().synchronize()  # before the CPU reads it
    use(host.copy())


@replaces("fresh", "none")
def wait_for_the_upload() -> None:
    # fix: host-buffer-race
    # Wait for the upload before you write to its array again, or drop it. With two arrays in turn, the wait is short.
    host, on_gpu = cupyx.empty_pinned(count, dtype), cp.empty(count, dtype)
    for step in range(steps):
        fill(host, step)
        on_gpu.set(host)
        copied = cp.cuda.get_current_stream().record()
        compute(on_gpu)
        copied.synchronize()  # before host is refilled or dropped


@replaces("fresh", "each")
def use_it_in_place() -> None:
    pointer = cp.cuda.runtime.hostAlloc(4 * count, cp.cuda.runtime.hostAllocMapped)
    mapped = np.frombuffer((ctypes.c_float * count).from_address(pointer), dtype)

    # fix: copy-of-mapped
    # Wrap the mapped pointer in an array, so that kernels use it in place. They then read and write the CPU's own
    # array, so wait for them before the CPU touches it.
    on_gpu = cp.ndarray(count, dtype, cp.cuda.MemoryPointer(cp.cuda.UnownedMemory(pointer, 4 * count, None, 0), 0))
    for step in range(steps):
        fill(mapped, step)
        compute(on_gpu)
        cp.cuda.get_current_stream().synchronize()  # before the CPU reads or refills it
        use(mapped.copy())


@replaces("fresh", "none")
def one_copy_for_all() -> None:
    # fix: small-transfers
    # Join the pieces, and move them once.
    host, on_gpu = cupyx.empty_pinned(count, dtype), cp.empty(count, dtype)
    for step in range(steps):
        np.concatenate(pieces(step), out=host)
        on_gpu.set(host)
        copied = cp.cuda.get_current_stream().record()
        compute(on_gpu)
        copied.synchronize()  # before host is refilled or dropped


@replaces("chained", "one value of each")
def read_after_the_loop() -> None:
    state = cp.asarray(harness.batch_of(0))

    # fix: sync-readback
    # Keep numbers as arrays on the GPU, and read them after the loop. float(), .item(), print and an if all wait. Where
    # the value decides whether the loop goes on, the read must stay: make it every few steps, if extra steps do no
    # harm.
    values = []
    for _ in range(steps):
        values.append(compute(state)[0].copy())  # a copy, since a later step may change it in place
    use(cp.stack(values).get())


@replaces("same", "none")
def upload_once() -> None:
    data = harness.batch_of(0)

    # fix: duplicate-transfer
    # Upload once, and keep that on the GPU. If a step changes its input, give it a copy made on the GPU. This is right
    # only while the CPU does not change the data.
    kept = cp.asarray(data)
    for _ in range(steps):
        compute(kept.copy())


@replaces("chained", "last")
def stay_on_the_gpu() -> None:
    data = harness.batch_of(0)

    # fix: round-trip
    # Keep the data on the GPU between steps, and download only what the CPU reads.
    state = cp.asarray(data)
    for _ in range(steps):
        state = compute(state)
    use(state.get())


@replaces("fresh", "none")
def register_exactly() -> None:
    # fix: pinned-oversize partial-registration
    # CuPy's pool rounds pinned blocks up to a power of two. Register the array, with its length in bytes, to lock
    # exactly its size. Once it is pinned, set() returns before it has read the array.
    host, on_gpu = np.empty(count, dtype), cp.empty(count, dtype)
    cp.cuda.runtime.hostRegister(host.ctypes.data, host.nbytes, 0)
    for step in range(steps):
        fill(host, step)
        on_gpu.set(host)
        copied = cp.cuda.get_current_stream().record()
        compute(on_gpu)
        copied.synchronize()  # before host is refilled or unregistered
    cp.cuda.runtime.hostUnregister(host.ctypes.data)  # before the array is freed


@replaces("fresh", "none")
def two_lanes() -> None:
    # fix: no-overlap
    # If steps do not need each other's results, alternate between two streams. Each has its own pinned source and its
    # own device buffer, and is waited for before its source is refilled.
    lanes = [(cp.cuda.Stream(), cupyx.empty_pinned(count, dtype), cp.empty(count, dtype)) for _ in range(2)]
    for step in range(steps):
        stream, host, on_gpu = lanes[step % 2]
        stream.synchronize()  # this lane's last step is over
        fill(host, step)
        with stream:
            on_gpu.set(host)
            compute(on_gpu)
    cp.cuda.Device().synchronize()  # before the results are read


def gpus_node() -> None:
    # fix: slow-link
    # Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl --cpunodebind=N
    # --membind=N. The file named here holds the GPU's node.
    address = cp.cuda.Device().pci_bus_id.lower()
    print(f"/sys/bus/pci/devices/{address}/numa_node")

    harness.require_listed(address)


gpus_node()
harness.Framework(cp.asarray, compute, cp.asnumpy, take_log).main()
