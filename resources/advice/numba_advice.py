# library: Numba
# framework: Numba
# copy calls: numba/cuda/api.py numba/cuda/cudadrv/*

from typing import Any

import harness
import numpy as np
from harness import change, corrects, count, dtype, factor, fill, informs, lowers, outruns, pieces, pixels, use

vars(np)["row_stack"] = np.vstack  # numba-cuda still names this alias, which NumPy 2.5 dropped

from numba import cuda  # noqa: E402

stream = cuda.stream()
blank = np.zeros((harness.log_rows, harness.samples), np.float32)
log = cuda.to_device(blank)


@cuda.jit
def work(data: Any, rows: Any, row: int, lag_us: int, added: int) -> None:
    # A sleep is rounded to a power of two, so many short ones keep the time better.
    for _ in range(lag_us // 16):
        cuda.nanosleep(16_000)
    stride = max(data.size // 256, 1)
    for at in range(cuda.grid(1), data.size, cuda.gridsize(1)):
        if at % stride == 0 and at // stride < 256:
            rows[row, at // stride] = data[at]
        data[at] += added


@cuda.jit
def keep_first(values: Any, step: int, data: Any) -> None:
    values[step] = data[0]


def compute(on_gpu: Any, lane: Any = 0, added: int = 1) -> Any:
    work[128, 512, lane](on_gpu, log, harness.next_log_row(), harness.run.lag_us, added)
    return on_gpu


def look_at(on_gpu: Any) -> None:
    compute(on_gpu, added=0)


def take_log() -> object:
    cuda.synchronize()
    seen = log.copy_to_host()[: harness.run.launches]
    log.copy_to_device(blank)
    cuda.synchronize()
    return seen


device = cuda.device_array(count, dtype)
pinned = cuda.pinned_array(count, dtype)


def upload(host: Any) -> Any:
    on_gpu = device[: host.size]
    on_gpu.copy_to_device(host)
    return on_gpu


plain = harness.Plain(upload, compute, lambda it: it.copy_to_host())


def implicit_round_trips(steps: int) -> None:
    data = harness.batch_of(0)
    for _ in range(steps):
        compute(data)
    use(data)


@outruns(implicit_round_trips, steps=16)
def pass_device_arrays(steps: int) -> None:
    data = harness.batch_of(0)

    # advice: pageable-transfer async-but-pageable round-trip duplicate-transfer mostly-unchanged small-transfers
    # advice: sync-readback device-alloc-churn no-overlap
    # when: inside=numba/cuda/dispatcher.py:launch
    # preferred
    # A NumPy array given to a kernel goes up and down on every launch, even if the kernel only reads it. Pass device
    # arrays, and copy one only when the CPU has changed it or is about to read it.
    on_gpu = cuda.to_device(data)  # cuda.device_array_like for one that the kernel only writes
    for _ in range(steps):
        compute(on_gpu)
    on_gpu.copy_to_host(data)

    use(data)


def implicit_pageable_copies(steps: int) -> None:
    host = np.empty(count, dtype)
    for step in range(steps):
        fill(host, step)
        use(compute(host))


@outruns(implicit_pageable_copies, steps=24)
def pass_pinned_arrays(steps: int) -> None:
    # advice: pageable-transfer async-but-pageable
    # when: inside=numba/cuda/dispatcher.py:launch
    # If the CPU needs the array between launches, allocate it pinned. Numba still copies it, but at full speed. A
    # launch that is given a stream then returns early, so wait before you touch the array.
    host = cuda.pinned_array(count, dtype)  # in place of np.empty
    for step in range(steps):
        fill(host, step)  # in place: assigning to the name would drop the pinned array
        compute(host)
        cuda.synchronize()  # before the CPU reads or refills it
        use(host)


@outruns(plain.round_trips, steps=16)
def stay_on_the_gpu(steps: int) -> None:
    data = harness.batch_of(0)

    # advice: round-trip pageable-transfer async-but-pageable hidden-staging
    # when: round-trip or goes-back-up
    # preferred
    # if !round-trip: What comes down goes up again, so the CPU may not need it at all.
    # Keep the data on the GPU between steps, and download only what the CPU reads.
    state = cuda.to_device(data)
    for _ in range(steps):
        compute(state)
    use(state.copy_to_host())


@outruns(plain.same_upload)
def upload_once(steps: int) -> None:
    data = harness.batch_of(0)

    # advice: duplicate-transfer
    # Upload once, and keep that on the GPU. If a step changes its input, give it a copy made on the GPU. This is right
    # only while the CPU does not change the data.
    kept, working = cuda.to_device(data), cuda.device_array_like(data)
    for _ in range(steps):
        working.copy_to_device(kept)
        compute(working)


def pin_in_each_step(steps: int) -> None:
    host = np.empty(count, dtype)
    for step in range(steps):
        fill(host, step)
        with cuda.pinned(host):
            compute(upload(host))


@outruns(plain.uploads)
@outruns(pin_in_each_step)
def one_pinned_source(steps: int) -> None:
    # advice: pageable-transfer async-but-pageable pinned-unused pin-churn hidden-staging
    # when: upload, blocks
    # if same-source, !goes-back-up: If the CPU does not change the array, move its upload out of the loop.
    # Pin one array before the loop, produce the data in it, and upload that very array. This copy blocks; one that is
    # given a stream needs a wait before you write to the array again.
    host, on_gpu = cuda.pinned_array(count, dtype), cuda.device_array(count, dtype)
    for step in range(steps):
        fill(host, step)  # in place, as with out=
        on_gpu.copy_to_device(host)
        compute(on_gpu)


@outruns(plain.downloads)
def one_pinned_target(steps: int) -> None:
    state = plain.start()

    # advice: pageable-transfer async-but-pageable pinned-unused pin-churn hidden-staging
    # when: download, blocks
    # copy_to_host() makes a new pageable array each time. Pin one array before the loop, and pass it. This copy blocks;
    # one that is given a stream needs a wait before you read the array.
    landed = cuda.pinned_array(count, dtype)
    for _ in range(steps):
        compute(state).copy_to_host(landed)
        use(landed)  # copy what you keep: the next step overwrites it


@outruns(plain.uploads)
def two_pinned_sources(steps: int) -> None:
    # advice: async-but-pageable pageable-transfer pinned-unused pin-churn hidden-staging
    # when: upload, !blocks
    # Produce the data in a pinned array, and upload that very array. The copy is then still under way when its call
    # returns, so two arrays take turns.
    buffers = [(cuda.pinned_array(count, dtype), cuda.event()) for _ in range(2)]
    on_gpu = cuda.device_array(count, dtype)
    for step in range(steps):
        host, copied = buffers[step % 2]
        copied.synchronize()  # its last upload is over
        fill(host, step)
        on_gpu.copy_to_device(host, stream=stream)
        copied.record(stream)
        compute(on_gpu, stream)
    stream.synchronize()  # before the arrays are dropped


def download_without_waiting(steps: int) -> None:
    state = plain.start()
    for _ in range(steps):
        compute(state, stream).copy_to_host(pinned, stream=stream)
        use(pinned)
        stream.synchronize()


@outruns(plain.downloads)
@corrects(download_without_waiting, plain.downloads)
def wait_for_the_download(steps: int) -> None:
    state = plain.start()

    # advice: early-read host-buffer-race async-but-pageable pageable-transfer pinned-unused pin-churn hidden-staging
    # when: download, early-read or host-buffer-race or !blocks
    # Into a pinned array, and only then, a download that is given a stream returns before the data has arrived. Wait
    # for it before the CPU first reads the array, or drops it; a wait at the end of the step is too late.
    landed = cuda.pinned_array(count, dtype)
    for _ in range(steps):
        compute(state, stream).copy_to_host(landed, stream=stream)
        stream.synchronize()  # before the first read; other work may go above this line
        use(landed)  # copy what you keep: the next step overwrites it


def refill_without_waiting(steps: int) -> None:
    for step in range(steps):
        fill(pinned, step)
        device.copy_to_device(pinned, stream=stream)
        compute(device, stream)


@corrects(refill_without_waiting, plain.uploads)
def wait_for_the_upload(steps: int) -> None:
    # advice: host-buffer-race
    # when: upload
    # Wait for the upload before you write to its array again, or drop it. With two arrays in turn, the wait is short.
    host, on_gpu, copied = cuda.pinned_array(count, dtype), cuda.device_array(count, dtype), cuda.event()
    for step in range(steps):
        fill(host, step)
        on_gpu.copy_to_device(host, stream=stream)
        copied.record(stream)
        compute(on_gpu, stream)
        copied.synchronize()  # before host is refilled or dropped


def copy_mapped_memory(steps: int) -> None:
    mapped = np.asarray(cuda.mapped_array(count, dtype))
    for step in range(steps):
        fill(mapped, step)
        use(compute(upload(mapped)).copy_to_host(mapped))


@outruns(copy_mapped_memory, steps=48)
def use_it_in_place(steps: int) -> None:
    harness.keep_kernels_short()

    # advice: copy-of-mapped
    # Pass the mapped array itself to the kernel, with no copy. It then reads and writes the CPU's own array, so wait
    # for it before the CPU touches that. If it reads the array more than once, keep the copy, and use pinned_array.
    mapped = cuda.mapped_array(count, dtype)
    for step in range(steps):
        fill(mapped, step)
        compute(mapped)
        cuda.synchronize()  # before the CPU reads or refills it
        use(mapped)


def upload_each_piece(steps: int) -> None:
    for step in range(steps):
        for number, piece in enumerate(pieces(step)):
            device[64 * number : 64 * number + 64].copy_to_device(piece)
        compute(device[: 64 * 64])


@outruns(upload_each_piece, steps=3)
def one_upload_for_all(steps: int) -> None:
    on_gpu = device[: 64 * 64]

    # advice: small-transfers
    # when: upload
    # Join the pieces on the CPU, and upload them once. Assigning to a device array's element is a copy each time.
    for step in range(steps):
        on_gpu.copy_to_device(np.concatenate(pieces(step)))
        compute(on_gpu)


@outruns(plain.small_downloads, steps=3)
def one_download_for_all(steps: int) -> None:
    state = plain.start(64)

    # advice: small-transfers
    # when: download
    # Indexing a device array from Python is a copy each time. Download the whole once, and index that.
    for _ in range(steps):
        values = compute(state).copy_to_host()
        use([values[at] for at in range(len(values))])


@outruns(plain.read_in_each_step, steps=100, lag_us=100)
def read_after_the_loop(steps: int) -> None:
    state = plain.start(256)

    # advice: sync-readback
    # when: download
    # Have a kernel store each step's value in a device array, and read that after the loop. Where the value decides
    # whether the loop goes on, the read must stay: make it every few steps, if extra steps do no harm.
    values = cuda.device_array(steps, state.dtype)
    for step in range(steps):
        keep_first[1, 1](values, step, compute(state))  # a kernel of one line: values[step] = state[0]
    use(values.copy_to_host())


@outruns(plain.number_in_each_step, steps=100, lag_us=100)
def upload_before_the_loop(steps: int) -> None:
    # advice: sync-readback
    # when: upload
    # Pass small inputs to the kernel as numbers or tuples. Where it must be an array, upload those of all steps at
    # once.
    factors = cuda.to_device(np.array([factor(step) for step in range(steps)], dtype))
    for step in range(steps):
        compute(factors[step : step + 1])


def your_loop(host: Any, steps: int) -> None:
    harness.measure_misfit(host)
    for step in range(steps):
        fill(host, step)
        compute(upload(host))


def pin_a_part(steps: int) -> None:
    host = np.empty(count, dtype)
    with cuda.pinned(host[count // 2 :]):
        your_loop(host, steps)


def pin_too_much(steps: int) -> None:
    your_loop(cuda.pinned_array(2 * count, dtype)[:count], steps)


@lowers("bytes left unlocked", pin_a_part)
@lowers("bytes locked in vain", pin_too_much)
def register_exactly(steps: int) -> None:
    host = np.empty(count, dtype)

    # advice: partial-registration pinned-oversize
    # Pin exactly the array that is copied: neither a slice of it, nor a larger one. Once it is pinned, a copy that is
    # given a stream needs a wait.
    with cuda.pinned(host):
        your_loop(host, steps)
        cuda.synchronize()  # before it is unpinned


def upload_in_turn(steps: int) -> None:
    for step in range(steps):
        fill(pinned, step)
        device.copy_to_device(pinned)
        compute(device)


def upload_on_the_default_stream(steps: int) -> None:
    lanes = [(cuda.stream(), cuda.device_array(count, dtype)) for _ in range(2)]
    for step in range(steps):
        lane, on_gpu = lanes[step % 2]
        lane.synchronize()
        fill(pinned, step)
        on_gpu.copy_to_device(pinned)
        compute(on_gpu, lane)
    cuda.synchronize()


@outruns(upload_in_turn, steps=100, lag_us=300)
@outruns(upload_on_the_default_stream, steps=60, lag_us=500)
def upload_in_two_lanes(steps: int) -> None:
    # advice: no-overlap default-stream-barrier
    # when: upload
    # if no-overlap: If steps do not need each other's results, alternate between two streams.
    # if default-stream-barrier: A copy with no stream= waits for every other stream, as they do for it.
    # Give each stream its own uploads, pinned source and device array, and wait for it before its source is refilled.
    lanes = [(cuda.stream(), cuda.pinned_array(count, dtype), cuda.device_array(count, dtype)) for _ in range(2)]
    for step in range(steps):
        lane, host, on_gpu = lanes[step % 2]
        lane.synchronize()  # this lane's last step is over
        fill(host, step)
        on_gpu.copy_to_device(host, stream=lane)
        compute(on_gpu, lane)
    cuda.synchronize()  # before the results are read


def two_states() -> list[Any]:
    states = [plain.start(), cuda.to_device(harness.batch_of(50))]
    cuda.synchronize()
    harness.restart_clock()
    return states


def download_in_turn(steps: int) -> None:
    states = two_states()
    for step in range(steps):
        use(compute(states[step % 2]).copy_to_host(pinned))


def download_on_the_default_stream(steps: int) -> None:
    states, lanes = two_states(), [cuda.stream() for _ in range(2)]
    for step in range(steps):
        use(compute(states[step % 2], lanes[step % 2]).copy_to_host(pinned))


@outruns(download_in_turn, steps=80, lag_us=300)
@outruns(download_on_the_default_stream, steps=48, lag_us=500)
def download_in_two_lanes(steps: int) -> None:
    states = two_states()

    # advice: no-overlap default-stream-barrier
    # when: download
    # if no-overlap: If steps do not need each other's results, alternate between two streams.
    # if default-stream-barrier: A copy with no stream= waits for every other stream, as they do for it.
    # Give each stream its own downloads and pinned target, and read a result when its stream's turn comes again.
    lanes = [(cuda.stream(), cuda.pinned_array(count, dtype)) for _ in range(2)]
    for step in range(steps + 2):
        lane, landed = lanes[step % 2]
        lane.synchronize()  # this lane's last step is over
        if step >= 2:
            use(landed)  # the result of two steps ago
        if step < steps:
            compute(states[step % 2], lane).copy_to_host(landed, stream=lane)


@outruns(plain.widened_uploads, steps=16)
def cast_in_the_kernel(steps: int) -> None:
    # advice: widened-upload
    # Upload the narrow array, and give it to the kernel as it is. Numba compiles the kernel for that type; cast each
    # element as you read it, with np.float32(data[at]).
    narrow = cuda.device_array_like(pixels(0))
    for step in range(steps):
        narrow.copy_to_device(pixels(step))
        compute(narrow)


host_table, table = cuda.pinned_array(4 * count, dtype), cuda.device_array(4 * count, dtype)


def blank_table() -> Any:
    host_table[:] = 0
    table.copy_to_device(host_table)
    harness.restart_clock()
    return host_table


def upload_the_whole_table(steps: int) -> None:
    host = blank_table()
    for step in range(steps):
        change(host, step)
        table.copy_to_device(host)
        look_at(table)


@outruns(upload_the_whole_table, steps=16)
def send_the_changes(steps: int) -> None:
    host = blank_table()

    # advice: mostly-unchanged
    # Keep the array on the GPU, note which stretches the CPU changes, and send only those. If they are many, upload
    # their indices and values, and have a kernel store them. This is right only while no other kernel writes to it.
    for step in range(steps):
        for changed in change(host, step):  # slices
            table[changed].copy_to_device(host[changed])
        look_at(table)


def read_in_place(steps: int) -> None:
    mapped = cuda.mapped_array(count, dtype)
    for step in range(steps):
        fill(mapped, step)
        for _ in range(4):
            compute(mapped)
        cuda.synchronize()


@outruns(read_in_place, steps=24)
def copy_before_reading(steps: int) -> None:
    passes = 4

    # advice: mapped-reread
    # Every read of a mapped array crosses the link again. Make it a pinned one, copy that to the GPU once, and give the
    # kernels the copy. If they write to it, copy it back afterwards.
    host, on_gpu = cuda.pinned_array(count, dtype), cuda.device_array(count, dtype)  # in place of cuda.mapped_array
    for step in range(steps):
        fill(host, step)
        on_gpu.copy_to_device(host)  # this copy blocks, so host may be changed again
        for _ in range(passes):
            compute(on_gpu)


def your_step(on_gpu: Any, step: int) -> None:
    fill(pinned, step)
    on_gpu.copy_to_device(pinned)
    compute(on_gpu)


def allocate_in_each_step(steps: int) -> None:
    for step in range(steps):
        your_step(cuda.device_array(count, dtype), step)


@outruns(allocate_in_each_step)
def allocate_once(steps: int) -> None:
    # advice: device-alloc-churn
    # Numba has no pool: each cuda.to_device and cuda.device_array allocates, and each free waits for the GPU. Allocate
    # before the loop, at the largest size, and reuse that. cuda.to_device takes it as to=.
    on_gpu = cuda.device_array(count, dtype)
    for step in range(steps):
        your_step(on_gpu, step)


def download_into(landed: Any, steps: int) -> None:
    harness.measure_write_combined(landed)
    state = plain.start()
    for _ in range(steps):
        use(compute(state).copy_to_host(landed))


def write_combined(steps: int) -> None:
    download_into(harness.write_combined_array(), steps)


@lowers("write-combined bytes", write_combined)
def ordinary_pinned_target(steps: int) -> None:
    # advice: write-combined-read
    # The CPU reads write-combined memory without its cache. Give downloads ordinary pinned memory, and keep wc=True for
    # arrays that the CPU only writes.
    landed = cuda.pinned_array(count, dtype)

    download_into(landed, steps)


@informs
def gpus_node(_: int) -> None:
    # advice: slow-link
    # Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl --cpunodebind=N
    # --membind=N. The file named here holds the GPU's node.
    card = cuda.get_current_device()
    address = f"{card.PCI_DOMAIN_ID:04x}:{card.PCI_BUS_ID:02x}:{card.PCI_DEVICE_ID:02x}.0"
    print(f"/sys/bus/pci/devices/{address}/numa_node")

    harness.require_listed(address)


harness.main(take_log)
