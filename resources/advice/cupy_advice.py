# library: CuPy
# framework: CuPy
# copy calls: cupy/__init__.py cupy/_creation/*

import ctypes
from typing import Any

import cupy as cp
import cupyx
import harness
import numpy as np
from harness import changes, corrects, count, dtype, factor, fill, informs, lowers, outruns, pieces, pixels, use

work = cp.RawKernel(harness.KERNEL, "work")
log = cp.zeros((harness.log_rows, harness.samples), np.float32)


def compute(on_gpu: cp.ndarray, added: int = 1) -> cp.ndarray:
    row = log[harness.next_log_row()]
    work((256,), (512,), (on_gpu, row, np.int32(on_gpu.size), np.int32(harness.cycles()), np.float32(added)))
    return on_gpu


def look_at(on_gpu: cp.ndarray) -> None:
    compute(on_gpu, added=0)


def take_log() -> object:
    cp.cuda.Device().synchronize()
    seen = log.get()[: harness.run.launches]
    log.fill(0)
    return seen


def allocate(flags: int) -> tuple[int, Any]:
    pointer = cp.cuda.runtime.hostAlloc(4 * count, flags)
    return pointer, np.frombuffer((ctypes.c_float * count).from_address(pointer), dtype)


def set_up(host: Any) -> cp.ndarray:
    on_gpu = cp.empty(host.shape, host.dtype)
    on_gpu.set(host)
    return on_gpu


plain = harness.Plain(cp.asarray, compute, cp.asnumpy, set_up)
pinned = cupyx.zeros_pinned(count, dtype)
pointer, mapped = allocate(cp.cuda.runtime.hostAllocMapped)


@outruns(plain.round_trips)
def stay_on_the_gpu(steps: int) -> None:
    data = harness.batch_of(0)

    # advice: round-trip pageable-transfer async-but-pageable hidden-staging
    # when: round-trip or goes-back-up
    # preferred
    # if !round-trip: What comes down goes up again, so the CPU may not need it at all.
    # Keep the data on the GPU between steps, and download only what the CPU reads.
    state = cp.asarray(data)
    for _ in range(steps):
        state = compute(state)
    use(state.get())


@outruns(plain.same_upload)
def upload_once(steps: int) -> None:
    data = harness.batch_of(0)

    # advice: duplicate-transfer
    # Upload once, and keep that on the GPU. If a step changes its input, give it a copy made on the GPU. This is right
    # only while the CPU does not change the data.
    kept = cp.asarray(data)
    for _ in range(steps):
        compute(kept.copy())


@outruns(plain.uploads)
def two_pinned_sources(steps: int) -> None:
    # advice: hidden-staging pageable-transfer async-but-pageable pinned-unused pin-churn
    # when: upload
    # if same-source, !goes-back-up: If the CPU does not change the array, move its upload out of the loop.
    # if hidden-staging: cp.asarray copies an ordinary array into a pinned buffer first, and has no setting to skip it.
    # Produce the data in a pinned array, and upload that with set(). From pinned memory, set() returns before it has
    # read the array, so two arrays take turns.
    buffers = [(cupyx.empty_pinned(count, dtype), cp.cuda.Event()) for _ in range(2)]
    on_gpu = cp.empty(count, dtype)
    for step in range(steps):
        host, copied = buffers[step % 2]
        copied.synchronize()  # its last upload is over
        fill(host, step)  # in place, as with out=
        on_gpu.set(host)
        copied.record()
        compute(on_gpu)


@outruns(plain.downloads)
def one_pinned_target(steps: int) -> None:
    state = plain.start()

    # advice: hidden-staging pageable-transfer pinned-unused pin-churn
    # when: download, blocks
    # get() and cp.asnumpy make a new pageable array each time. Pin one array before the loop, and pass it as out=.
    landed = cupyx.empty_pinned(count, dtype)
    for _ in range(steps):
        compute(state).get(out=landed)
        use(landed)  # copy what you keep: the next step overwrites it


def download_without_waiting(steps: int) -> None:
    state = plain.start()
    for _ in range(steps):
        use(compute(state).get(out=pinned, blocking=False))
        cp.cuda.Device().synchronize()


@outruns(plain.downloads)
@corrects(download_without_waiting, plain.downloads)
def wait_for_the_download(steps: int) -> None:
    state = plain.start()

    # advice: early-read host-buffer-race async-but-pageable pageable-transfer pinned-unused pin-churn hidden-staging
    # when: download, early-read or host-buffer-race or async-but-pageable or !blocks
    # Into a pinned array, and only then, get(blocking=False) returns before the data has arrived. Wait for it before
    # the CPU first reads the array, or drops it; a wait at the end of the step is too late.
    landed = cupyx.empty_pinned(count, dtype)
    for _ in range(steps):
        compute(state).get(out=landed, blocking=False)
        arrived = cp.cuda.get_current_stream().record()
        arrived.synchronize()  # before the first read; other work may go above this line
        use(landed)  # copy what you keep: the next step overwrites it


def refill_without_waiting(steps: int) -> None:
    on_gpu = cp.empty(count, dtype)
    for step in range(steps):
        fill(pinned, step)
        on_gpu.set(pinned)
        compute(on_gpu)


@corrects(refill_without_waiting, plain.uploads)
def wait_for_the_upload(steps: int) -> None:
    # advice: host-buffer-race
    # when: upload
    # Wait for the upload before you write to its array again, or drop it. With two arrays in turn, the wait is short.
    host, on_gpu = cupyx.empty_pinned(count, dtype), cp.empty(count, dtype)
    for step in range(steps):
        fill(host, step)
        on_gpu.set(host)
        copied = cp.cuda.get_current_stream().record()
        compute(on_gpu)
        copied.synchronize()  # before host is refilled or dropped


def copy_mapped_memory(steps: int) -> None:
    on_gpu = cp.empty(count, dtype)
    for step in range(steps):
        fill(mapped, step)
        on_gpu.set(mapped)
        use(compute(on_gpu).get(out=mapped))


@outruns(copy_mapped_memory)
def use_it_in_place(steps: int) -> None:
    harness.keep_kernels_short()

    # advice: copy-of-mapped
    # Wrap the mapped pointer in an array, so that kernels use it in place. They then read and write the CPU's own
    # array, so wait for them before the CPU touches it. If they read it more than once, keep the copy.
    on_gpu = cp.ndarray(count, dtype, cp.cuda.MemoryPointer(cp.cuda.UnownedMemory(pointer, mapped.nbytes, None, 0), 0))
    for step in range(steps):
        fill(mapped, step)
        compute(on_gpu)
        cp.cuda.get_current_stream().synchronize()  # before the CPU reads or refills it
        use(mapped)


def upload_each_piece(steps: int) -> None:
    for step in range(steps):
        compute(cp.concatenate([cp.asarray(piece) for piece in pieces(step)]))


@outruns(upload_each_piece, steps=12)
def one_upload_for_all(steps: int) -> None:
    # advice: small-transfers
    # when: upload
    # Join the pieces on the CPU, and upload them once. If you need them apart, slice them on the GPU.
    for step in range(steps):
        compute(cp.asarray(np.concatenate(pieces(step))))


@outruns(plain.small_downloads, steps=12)
def one_download_for_all(steps: int) -> None:
    state = plain.start(64)

    # advice: small-transfers
    # when: download
    # Each float(), .item() or get() on a part of an array is a copy and a wait. Download the whole once, and index
    # that. Join separate arrays first, with cp.stack.
    for _ in range(steps):
        values = compute(state).get()
        use([values[at] for at in range(len(values))])


@outruns(plain.read_in_each_step, steps=300, lag_us=30)
def read_after_the_loop(steps: int) -> None:
    state = plain.start(256)

    # advice: sync-readback
    # when: download
    # Keep numbers as arrays on the GPU, and read them after the loop. float(), .item(), print and an if all wait. Where
    # the value decides whether the loop goes on, the read must stay: make it every few steps, if extra steps do no
    # harm.
    values = []
    for _ in range(steps):
        values.append(compute(state)[0].copy())  # a copy, since a later step may change it in place
    use(cp.stack(values).get())


def wait_for_each_number(steps: int) -> None:
    for step in range(steps):
        compute(cp.array([factor(step)], dtype, blocking=True))


@outruns(wait_for_each_number, steps=300, lag_us=30)
def upload_before_the_loop(steps: int) -> None:
    # advice: sync-readback
    # when: upload
    # Give an operator or a kernel the number itself. Where it must be an array, upload those of all steps at once.
    factors = cp.asarray([factor(step) for step in range(steps)], dtype)
    for step in range(steps):
        compute(factors[step : step + 1])


def your_loop(host: Any, steps: int) -> None:
    harness.measure_misfit(host)
    on_gpu = cp.empty(host.shape, dtype)
    for step in range(steps):
        fill(host, step)
        on_gpu.set(host)
        compute(on_gpu)
        cp.cuda.Device().synchronize()


def rounded_up_by_the_pool(steps: int) -> None:
    your_loop(cupyx.empty_pinned(5 * count // 8, dtype), steps)


@lowers("bytes locked in vain", rounded_up_by_the_pool)
def register_exactly(steps: int) -> None:
    shape = 5 * count // 8

    # advice: pinned-oversize partial-registration
    # if pinned-oversize: CuPy's pool rounds pinned blocks up to a power of two.
    # Register the whole array, with its length in bytes, to lock exactly its size. Once it is pinned, set() returns
    # before it has read the array, so wait before you write to it again.
    host = np.empty(shape, dtype)
    cp.cuda.runtime.hostRegister(host.ctypes.data, host.nbytes, 0)
    your_loop(host, steps)
    cp.cuda.Device().synchronize()
    cp.cuda.runtime.hostUnregister(host.ctypes.data)  # before the array is freed


def upload_in_turn(steps: int) -> None:
    on_gpu = cp.empty(count, dtype)
    for step in range(steps):
        fill(pinned, step)
        on_gpu.set(pinned)
        compute(on_gpu)
        cp.cuda.Device().synchronize()


def upload_on_the_default_stream(steps: int) -> None:
    lanes = [(cp.cuda.Stream(), cupyx.empty_pinned(count, dtype), cp.empty(count, dtype)) for _ in range(2)]
    for step in range(steps):
        stream, host, on_gpu = lanes[step % 2]
        stream.synchronize()
        fill(host, step)
        on_gpu.set(host)
        with stream:
            compute(on_gpu)


@outruns(upload_in_turn, steps=80, lag_us=160)
@outruns(upload_on_the_default_stream, lag_us=500)
def upload_in_two_lanes(steps: int) -> None:
    # advice: no-overlap default-stream-barrier
    # when: upload
    # if no-overlap: If steps do not need each other's results, alternate between two streams.
    # if default-stream-barrier: A copy outside a `with stream:` block waits for every other stream, as they do for it.
    # Give each stream its own uploads, pinned source and device array, and wait for it before its source is refilled.
    lanes = [(cp.cuda.Stream(), cupyx.empty_pinned(count, dtype), cp.empty(count, dtype)) for _ in range(2)]
    for step in range(steps):
        stream, host, on_gpu = lanes[step % 2]
        stream.synchronize()  # this lane's last step is over
        fill(host, step)
        with stream:
            on_gpu.set(host)
            compute(on_gpu)
    cp.cuda.Device().synchronize()  # before the results are read


def two_states() -> list[cp.ndarray]:
    states = [plain.start(), plain.start(step=50)]
    cp.cuda.Device().synchronize()
    harness.restart_clock()
    return states


def download_in_turn(steps: int) -> None:
    states = two_states()
    for step in range(steps):
        use(compute(states[step % 2]).get(out=pinned))


def download_on_the_default_stream(steps: int) -> None:
    states, lanes = two_states(), [cp.cuda.Stream() for _ in range(2)]
    for step in range(steps):
        with lanes[step % 2]:
            compute(states[step % 2])
        use(states[step % 2].get(out=pinned))


@outruns(download_in_turn, steps=80, lag_us=160)
@outruns(download_on_the_default_stream, lag_us=500)
def download_in_two_lanes(steps: int) -> None:
    states = two_states()

    # advice: no-overlap default-stream-barrier
    # when: download
    # if no-overlap: If steps do not need each other's results, alternate between two streams.
    # if default-stream-barrier: A copy outside a `with stream:` block waits for every other stream, as they do for it.
    # Give each stream its own downloads and pinned target, and read a result when its stream's turn comes again.
    lanes = [(cp.cuda.Stream(), cupyx.empty_pinned(count, dtype)) for _ in range(2)]
    for step in range(steps + 2):
        stream, landed = lanes[step % 2]
        stream.synchronize()  # this lane's last step is over
        if step >= 2:
            use(landed)  # the result of two steps ago
        if step < steps:
            with stream:
                compute(states[step % 2]).get(out=landed, blocking=False)


@outruns(plain.widened_uploads, steps=16)
def cast_on_the_gpu(steps: int) -> None:
    # advice: widened-upload
    # Upload the narrow array, and cast it on the GPU: cp.asarray with a dtype casts on the CPU. Scale after the cast.
    for step in range(steps):
        compute(cp.asarray(pixels(step)).astype(cp.float32))


def upload_the_whole_table(steps: int) -> None:
    host, table = cupyx.zeros_pinned(4 * count, dtype), cp.zeros(4 * count, dtype)
    harness.restart_clock()
    for step in range(steps):
        harness.change(host, step)
        table.set(host)
        look_at(table)
        cp.cuda.Device().synchronize()


@outruns(upload_the_whole_table)
def send_the_changes(steps: int) -> None:
    table = cp.zeros(4 * count, dtype)

    # advice: mostly-unchanged
    # Keep the array on the GPU, and send only the entries that changed, with their places. If they lie together, set()
    # that slice. This is right only while no kernel writes to the GPU's copy.
    for step in range(steps):
        where, values = changes(step)  # flat indices, each once, and their new values
        table.put(cp.asarray(where), cp.asarray(values))
        look_at(table)


rows = count // 8


def upload_row_by_row(steps: int) -> None:
    on_gpu = cp.empty(rows, dtype)
    for step in range(steps):
        fill(pinned[: 2 * rows], step)
        cp.cuda.runtime.memcpy2D(on_gpu.data.ptr, 4, pinned.ctypes.data, 8, 4, rows, cp.cuda.runtime.memcpyDefault)
        compute(on_gpu)


@outruns(upload_row_by_row, steps=16)
def pack_then_upload(steps: int) -> None:
    host, columns = pinned[: 2 * rows].reshape(rows, 2), slice(0, 1)

    # advice: narrow-rows
    # when: upload
    # A 2D copy pays for every row. Pack the rows on the CPU, and upload them flat. If the gaps are on the GPU's side,
    # assign the flat array to the slice there.
    packed, on_gpu = cupyx.empty_like_pinned(host[:, columns], order="C"), cp.empty(host[:, columns].shape, dtype)
    for step in range(steps):
        fill(host, step)
        packed[:] = host[:, columns]
        on_gpu.set(packed)
        cp.cuda.get_current_stream().synchronize()  # before packed is refilled
        compute(on_gpu)


def download_row_by_row(steps: int) -> None:
    state = plain.start(2 * rows)
    for _ in range(steps):
        source = compute(state).data.ptr
        cp.cuda.runtime.memcpy2D(pinned.ctypes.data, 4, source, 8, 4, rows, cp.cuda.runtime.memcpyDefault)
        use(pinned[:rows])


@outruns(download_row_by_row, steps=16)
def pack_then_download(steps: int) -> None:
    state, columns = plain.start(2 * rows).reshape(rows, 2), slice(0, 1)

    # advice: narrow-rows
    # when: download
    # A 2D copy pays for every row. Pack the rows on the GPU, and download them flat. If the gaps are on the CPU's side,
    # assign the flat array to the slice there.
    landed = cupyx.empty_pinned(state[:, columns].shape, dtype)
    for _ in range(steps):
        cp.ascontiguousarray(compute(state)[:, columns]).get(out=landed)
        use(landed)  # copy what you keep: the next step overwrites it


def read_in_place(steps: int) -> None:
    view = cp.ndarray(count, dtype, cp.cuda.MemoryPointer(cp.cuda.UnownedMemory(pointer, mapped.nbytes, None, 0), 0))
    for step in range(steps):
        fill(mapped, step)
        for _ in range(4):
            compute(view)
        cp.cuda.Device().synchronize()


@outruns(read_in_place, steps=16)
def copy_before_reading(steps: int) -> None:
    host, passes = pinned, 4

    # advice: mapped-reread
    # Every read of host memory crosses the link again. Copy the array to the GPU once, and give the kernels that copy.
    # If they write to it, copy it back afterwards.
    on_gpu = cp.empty(host.shape, host.dtype)
    for step in range(steps):
        fill(host, step)
        on_gpu.set(host)
        copied = cp.cuda.get_current_stream().record()
        for _ in range(passes):
            compute(on_gpu)
        copied.synchronize()  # before host is refilled


def your_step(step: int) -> None:
    fill(pinned, step)
    compute(cp.asarray(pinned, blocking=True))


def empty_the_pool(steps: int) -> None:
    for step in range(steps):
        your_step(step)
        cp.get_default_memory_pool().free_all_blocks()


@outruns(empty_the_pool)
def keep_the_pool(steps: int) -> None:
    # advice: device-alloc-churn
    # CuPy reuses its device memory, unless the loop calls free_all_blocks() or the pool has been switched off.
    cp.cuda.set_allocator(cp.get_default_memory_pool().malloc)  # the default
    for step in range(steps):
        your_step(step)
    cp.get_default_memory_pool().free_all_blocks()  # once, and only if something else needs the memory


def download_into(landed: Any, steps: int) -> None:
    harness.measure_write_combined(landed)
    state = plain.start()
    for _ in range(steps):
        use(compute(state).get(out=landed))


def write_combined(steps: int) -> None:
    download_into(allocate(cp.cuda.runtime.hostAllocWriteCombined)[1], steps)


@lowers("write-combined bytes", write_combined)
def ordinary_pinned_target(steps: int) -> None:
    # advice: write-combined-read
    # The CPU reads write-combined memory without its cache. Give downloads ordinary pinned memory, and keep
    # hostAllocWriteCombined for arrays that the CPU only writes.
    landed = cupyx.empty_pinned(count, dtype)

    download_into(landed, steps)


def your_kernels(state: cp.ndarray) -> None:
    for _ in range(50):
        state += 1


def launch_each_kernel(steps: int) -> None:
    state = plain.start(256)
    for _ in range(steps):
        your_kernels(state)
    use(state.get())


@outruns(launch_each_kernel)
def replay_a_graph(steps: int) -> None:
    state = plain.start(256)

    # advice: launches
    # Capture a step as a CUDA graph, so that it is one launch. The step must work in place on the same arrays, with
    # out= for its temporaries, and make no copy to or from the host. cp.fuse can also join elementwise kernels.
    cp.cuda.Device().synchronize()
    with cp.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        your_kernels(state)  # only recorded, not run
        graph = stream.end_capture()
        for _ in range(steps):
            graph.launch()
        use(state.get())


@informs
def gpus_node(_: int) -> None:
    # advice: slow-link
    # Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl --cpunodebind=N
    # --membind=N. The file named here holds the GPU's node.
    address = cp.cuda.Device().pci_bus_id.lower()
    print(f"/sys/bus/pci/devices/{address}/numa_node")

    harness.require_listed(address)


harness.main(take_log)
