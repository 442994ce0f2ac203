# library: PyCUDA
# framework: PyCUDA
# copy calls: pycuda/gpuarray.py pycuda/driver.py:to_device pycuda/driver.py:from_device* pycuda/driver.py:mem_alloc*

import ctypes
from typing import Any

import harness
import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as drv
from harness import change, corrects, count, dtype, factor, fill, informs, lowers, outruns, pieces, pixels, use
from pycuda import gpuarray
from pycuda.compiler import SourceModule

stream = drv.Stream()
work = SourceModule(harness.KERNEL, no_extern_c=True).get_function("work")
blank = np.zeros((harness.log_rows, harness.samples), np.float32)
log = gpuarray.to_gpu(blank)
nbytes = 4 * count


def compute(on_gpu: Any, lane: Any = None, added: int = 1) -> Any:
    row = np.intp(log.ptr + 4 * harness.samples * harness.next_log_row())
    size = on_gpu.size if isinstance(on_gpu, gpuarray.GPUArray) else count
    settings = np.int32(size), np.int32(harness.cycles()), np.float32(added)
    work(on_gpu, row, *settings, block=(512, 1, 1), grid=(256, 1), stream=lane)
    return on_gpu


def look_at(on_gpu: Any) -> None:
    compute(on_gpu, added=0)


def take_log() -> object:
    drv.Context.synchronize()
    seen = log.get()[: harness.run.launches]
    log.set(blank)
    return seen


device = gpuarray.empty(count, dtype)
pinned = drv.pagelocked_zeros(count, dtype)


def upload(host: Any) -> Any:
    on_gpu = device if host.size == count else device[: host.size]
    on_gpu.set(host)
    return on_gpu


plain = harness.Plain(upload, compute, lambda it: it.get())


def started() -> Any:
    plain.start()
    return device.gpudata


def in_out_round_trips(steps: int) -> None:
    data = harness.batch_of(0)
    for _ in range(steps):
        compute(drv.InOut(data))
    use(data)


@outruns(in_out_round_trips, steps=16)
def pass_device_memory(steps: int) -> None:
    data = harness.batch_of(0)

    # advice: round-trip duplicate-transfer pageable-transfer async-but-pageable device-alloc-churn no-overlap
    # advice: small-transfers sync-readback
    # when: inside=pycuda/driver.py:function_call or line=*[ .(]In(* or line=*[ .(]Out(* or line=*[ .(]InOut(*
    # when: round-trip or duplicate-transfer or goes-back-up
    # preferred
    # In(), Out() and InOut() allocate and copy on every launch. Keep the arrays on the GPU: upload each once, pass
    # those to the kernel, and download only what the CPU reads. If one step's output is the next one's input, swap the
    # two allocations.
    on_gpu = drv.to_device(data)  # for each array, before the loop
    for _ in range(steps):
        compute(on_gpu)  # in place of In(data), Out(data) or InOut(data)
    drv.memcpy_dtoh(data, on_gpu)

    use(data)


def pageable_in(steps: int) -> None:
    source = np.empty(count, dtype)
    for step in range(steps):
        fill(source, step)
        compute(drv.In(source))


@outruns(pageable_in)
def pin_the_input(steps: int) -> None:
    # advice: pageable-transfer async-but-pageable pinned-unused
    # when: upload, !download, inside=pycuda/driver.py:function_call
    # if same-source: If the CPU does not change the array, upload it once, with drv.to_device, and pass that.
    # In() copies the array that it is given, so allocate that page-locked. It blocks, so no wait is needed.
    source = drv.pagelocked_empty(count, dtype)  # in place of np.empty
    argument = drv.In(source)  # if it is kept, it allocates only once
    for step in range(steps):
        fill(source, step)  # in place: assigning to the name would drop the pinned array
        compute(argument)


def produce(output: Any) -> None:
    """Out() gives a kernel memory that holds nothing, so this sets it first."""
    drv.memset_d32(output.get_device_alloc(), 0x40000000 + harness.run.launches, count)
    compute(output)


def pageable_out(steps: int) -> None:
    result = np.empty(count, dtype)
    for _ in range(steps):
        produce(drv.Out(result))
        use(result)


@outruns(pageable_out)
def pin_the_output(steps: int) -> None:
    # advice: pageable-transfer async-but-pageable pinned-unused
    # when: download, !upload, inside=pycuda/driver.py:function_call
    # Out() copies into the array that it is given, so allocate that page-locked. It blocks, so no wait is needed.
    result = drv.pagelocked_empty(count, dtype)  # in place of np.empty
    argument = drv.Out(result)  # if it is kept, it allocates only once
    for _ in range(steps):
        produce(argument)
        use(result)  # copy what you keep: the next step overwrites it


def pageable_in_out(steps: int) -> None:
    data = np.empty(count, dtype)
    for step in range(steps):
        fill(data, step)
        compute(drv.InOut(data))
        use(data)


@outruns(pageable_in_out, steps=16)
def pin_every_argument(steps: int) -> None:
    # advice: pageable-transfer async-but-pageable pinned-unused
    # when: upload, download, inside=pycuda/driver.py:function_call
    # In(), Out() and InOut() copy the arrays that they are given, so allocate each of those page-locked. They block,
    # so no wait is needed. An array that the CPU never changes is better uploaded once.
    data = drv.pagelocked_empty(count, dtype)  # in place of np.empty, for each array
    argument = drv.InOut(data)  # or In() or Out(); keep it, to allocate only once, unless the arrays swap roles
    for step in range(steps):
        fill(data, step)  # in place: assigning to the name would drop the pinned array
        compute(argument)
        use(data)


def wrap_in_each_step(steps: int) -> None:
    for step in range(steps):
        fill(pinned, step)
        compute(drv.In(pinned))


@outruns(wrap_in_each_step)
def wrap_once(steps: int) -> None:
    data, wrapper = pinned, drv.In

    # advice: device-alloc-churn
    # when: inside=pycuda/driver.py:function_call or line=*[ .(]In(* or line=*[ .(]Out(* or line=*[ .(]InOut(*
    # Each new In(), Out() or InOut() allocates device memory, and frees it after the launch. One that is kept holds on
    # to its memory, and still copies on every launch.
    argument = wrapper(data)  # wrapper: whichever of the three you use
    for step in range(steps):
        fill(data, step)  # in place
        compute(argument)


@outruns(plain.round_trips, steps=16)
def stay_on_the_gpu(steps: int) -> None:
    data = harness.batch_of(0)

    # advice: round-trip pageable-transfer async-but-pageable hidden-staging
    # when: round-trip or goes-back-up
    # preferred
    # if !round-trip: What comes down goes up again, so the CPU may not need it at all.
    # Keep the data on the GPU between steps, and download only what the CPU reads.
    state = drv.to_device(data)
    for _ in range(steps):
        compute(state)
    drv.memcpy_dtoh(data, state)

    use(data)


@outruns(plain.same_upload)
def upload_once(steps: int) -> None:
    data = harness.batch_of(0)

    # advice: duplicate-transfer
    # Upload once, and keep that on the GPU. If a step changes its input, give it a copy made on the GPU. This is right
    # only while the CPU does not change the data.
    kept, working = drv.to_device(data), drv.mem_alloc(data.nbytes)
    for _ in range(steps):
        drv.memcpy_dtod(working, kept, data.nbytes)
        compute(working)


def pin_in_each_step(steps: int) -> None:
    for step in range(steps):
        host = drv.pagelocked_empty(count, dtype)
        fill(host, step)
        compute(upload(host))


@outruns(plain.uploads)
@outruns(pin_in_each_step, steps=6)
def one_pinned_source(steps: int) -> None:
    on_gpu = device.gpudata

    # advice: pageable-transfer async-but-pageable pinned-unused pin-churn hidden-staging
    # when: upload, !call=*Async*, !through=pycuda/gpuarray.py
    # if same-source, !goes-back-up: If the CPU does not change the array, move its upload out of the loop.
    # Lock one array before the loop, fill it in place, and upload that very array. Assigning to its name only drops the
    # pinned array. This copy blocks; memcpy_htod_async needs a wait before you write to the array again.
    host = drv.pagelocked_empty(count, dtype)
    for step in range(steps):
        fill(host, step)
        drv.memcpy_htod(on_gpu, host)
        compute(on_gpu)


@outruns(plain.downloads)
def one_pinned_target(steps: int) -> None:
    state = started()

    # advice: pageable-transfer async-but-pageable pinned-unused pin-churn hidden-staging
    # when: download, !call=*Async*, !through=pycuda/gpuarray.py
    # Lock one array before the loop, and download into it. This copy blocks; memcpy_dtoh_async needs a wait before you
    # read the array.
    landed = drv.pagelocked_empty(count, dtype)
    for _ in range(steps):
        drv.memcpy_dtoh(landed, compute(state))
        use(landed)  # copy what you keep: the next step overwrites it


@outruns(plain.uploads)
def set_from_a_pinned_array(steps: int) -> None:
    # advice: pageable-transfer async-but-pageable pinned-unused pin-churn hidden-staging
    # when: upload, !call=*Async*, through=pycuda/gpuarray.py
    # if same-source, !goes-back-up: If the CPU does not change the array, move its upload out of the loop.
    # Lock one array before the loop, fill it in place, and upload that very array. Assigning to its name, as in host =
    # to_gpu(data), only drops the pinned array. This copy blocks; set_async needs a wait before you write to it again.
    host, on_gpu = drv.pagelocked_empty(count, dtype), gpuarray.empty(count, dtype)
    for step in range(steps):
        fill(host, step)
        on_gpu.set(host)
        compute(on_gpu)


@outruns(plain.downloads)
def get_into_a_pinned_array(steps: int) -> None:
    state = plain.start()

    # advice: pageable-transfer async-but-pageable pinned-unused pin-churn hidden-staging
    # when: download, !call=*Async*, through=pycuda/gpuarray.py
    # get() makes a new pageable array each time. Lock one array before the loop, and give get() that to land in.
    landed = drv.pagelocked_empty(count, dtype)
    for _ in range(steps):
        compute(state).get(ary=landed)
        use(landed)  # copy what you keep: the next step overwrites it


@outruns(plain.uploads, steps=80)
def two_pinned_sources(steps: int) -> None:
    on_gpu = device.gpudata

    # advice: async-but-pageable pageable-transfer pinned-unused pin-churn hidden-staging
    # when: upload, call=*Async*
    # Produce the data in a page-locked array, and upload that very array. The copy is then still under way when its
    # call returns, so two arrays take turns.
    buffers = [(drv.pagelocked_empty(count, dtype), drv.Event()) for _ in range(2)]
    for step in range(steps):
        host, copied = buffers[step % 2]
        copied.synchronize()  # its last upload is over
        fill(host, step)
        drv.memcpy_htod_async(on_gpu, host, stream)  # or set_async, for a GPUArray
        copied.record(stream)
        compute(on_gpu, stream)
    stream.synchronize()  # before the arrays are dropped


def download_without_waiting(steps: int) -> None:
    state = plain.start()
    for _ in range(steps):
        use(compute(state, stream).get_async(stream, pinned))
        stream.synchronize()


@outruns(plain.downloads)
@corrects(download_without_waiting, plain.downloads)
def wait_for_the_download(steps: int) -> None:
    state = started()

    # advice: early-read host-buffer-race async-but-pageable pageable-transfer pinned-unused pin-churn hidden-staging
    # when: download, early-read or host-buffer-race or call=*Async*
    # Into a page-locked array, and only then, an asynchronous download returns before the data has arrived. Wait for it
    # before the CPU first reads the array, or drops it; a wait at the end of the step is too late.
    landed = drv.pagelocked_empty(count, dtype)
    for _ in range(steps):
        drv.memcpy_dtoh_async(landed, compute(state, stream), stream)  # or get_async, for a GPUArray
        stream.synchronize()  # before the first read; other work may go above this line
        use(landed)  # copy what you keep: the next step overwrites it


def refill_without_waiting(steps: int) -> None:
    for step in range(steps):
        fill(pinned, step)
        device.set_async(pinned, stream)
        compute(device, stream)


@corrects(refill_without_waiting, plain.uploads)
def wait_for_the_upload(steps: int) -> None:
    host, on_gpu = pinned, device.gpudata

    # advice: host-buffer-race
    # when: upload
    # Wait for the upload before you write to its array again, or drop it. With two arrays in turn, the wait is short.
    for step in range(steps):
        fill(host, step)
        drv.memcpy_htod_async(on_gpu, host, stream)  # or set_async, for a GPUArray
        copied = drv.Event().record(stream)
        compute(on_gpu, stream)
        copied.synchronize()  # before host is refilled or dropped


def copy_mapped_memory(steps: int) -> None:
    mapped = drv.pagelocked_empty(count, dtype, mem_flags=drv.host_alloc_flags.DEVICEMAP)
    for step in range(steps):
        fill(mapped, step)
        compute(drv.InOut(mapped))
        use(mapped)


@outruns(copy_mapped_memory)
def use_it_in_place(steps: int) -> None:
    harness.keep_kernels_short()

    # advice: copy-of-mapped
    # In(), Out() and InOut() always copy. Pass the array's device pointer. The kernel then reads and writes the CPU's
    # own array, so wait for it before the CPU touches that. If it reads the array more than once, keep the copy, and
    # drop DEVICEMAP.
    mapped = drv.pagelocked_empty(count, dtype, mem_flags=drv.host_alloc_flags.DEVICEMAP)
    for step in range(steps):
        fill(mapped, step)
        compute(np.intp(mapped.base.get_device_pointer()))
        drv.Context.synchronize()  # before the CPU reads or refills it
        use(mapped)


def upload_each_piece(steps: int) -> None:
    for step in range(steps):
        for number, piece in enumerate(pieces(step)):
            drv.memcpy_htod(device.ptr + number * piece.nbytes, piece)
        compute(device[: 64 * 64])


@outruns(upload_each_piece, steps=12)
def one_upload_for_all(steps: int) -> None:
    on_gpu = device[: 64 * 64]

    # advice: small-transfers
    # when: upload
    # Join the pieces on the CPU, and upload them once.
    for step in range(steps):
        on_gpu.set(np.concatenate(pieces(step)))  # or drv.memcpy_htod
        compute(on_gpu)


@outruns(plain.small_downloads, steps=6)
def one_download_for_all(steps: int) -> None:
    state = plain.start(64)

    # advice: small-transfers
    # when: download
    # Keep the pieces in one device array, download the whole once, and index that.
    for _ in range(steps):
        values = compute(state).get()  # or drv.memcpy_dtoh
        use([values[at] for at in range(len(values))])


@outruns(plain.read_in_each_step, steps=200, lag_us=40)
def read_after_the_loop(steps: int) -> None:
    state = plain.start(256)

    # advice: sync-readback
    # when: download
    # Keep each step's value on the GPU, and call get() after the loop. Where the value decides whether the loop goes
    # on, the read must stay: make it every few steps, if extra steps do no harm.
    values = gpuarray.empty(steps, state.dtype)
    for step in range(steps):
        drv.memcpy_dtod_async(values.ptr + step * state.dtype.itemsize, compute(state).ptr, state.dtype.itemsize)
    use(values.get())


@outruns(plain.number_in_each_step, steps=200, lag_us=20)
def upload_before_the_loop(steps: int) -> None:
    # advice: sync-readback
    # when: upload
    # Pass small inputs as kernel arguments, such as np.float32(x). Where it must be an array, upload those of all steps
    # at once.
    factors = gpuarray.to_gpu(np.array([factor(step) for step in range(steps)], dtype))
    for step in range(steps):
        compute(factors[step : step + 1])


def your_loop(host: Any, steps: int) -> None:
    harness.measure_misfit(host)
    for step in range(steps):
        fill(host, step)
        compute(upload(host))


def pin_a_part(steps: int) -> None:
    host = np.empty(count, dtype)
    part = harness.address_of(host[count // 2 :])  # register_host_memory takes no slice.
    harness.driver("cuMemHostRegister_v2", part, ctypes.c_size_t(nbytes // 2), 0)
    your_loop(host, steps)
    harness.driver("cuMemHostUnregister", part)


def pin_too_much(steps: int) -> None:
    your_loop(drv.pagelocked_empty(2 * count, dtype)[:count], steps)


@lowers("bytes left unlocked", pin_a_part)
@lowers("bytes locked in vain", pin_too_much)
def lock_exactly(steps: int) -> None:
    # advice: partial-registration pinned-oversize
    # Lock one array of exactly the size that you copy: neither a part of it, nor a pool's larger block. Once it is
    # locked, an _async copy needs a wait.
    host = drv.pagelocked_empty(count, dtype)
    your_loop(host, steps)


def upload_in_turn(steps: int) -> None:
    for step in range(steps):
        fill(pinned, step)
        compute(upload(pinned))


def upload_on_the_default_stream(steps: int) -> None:
    lanes = [(drv.Stream(), drv.mem_alloc(nbytes)) for _ in range(2)]
    for step in range(steps):
        lane, on_gpu = lanes[step % 2]
        fill(pinned, step)
        drv.memcpy_htod(on_gpu, pinned)
        compute(on_gpu, lane)
    drv.Context.synchronize()


@outruns(upload_in_turn, steps=200, lag_us=160)
@outruns(upload_on_the_default_stream, steps=100, lag_us=500)
def upload_in_two_lanes(steps: int) -> None:
    # advice: no-overlap default-stream-barrier
    # when: upload
    # if no-overlap: If steps do not need each other's results, alternate between two streams.
    # if default-stream-barrier: memcpy_htod, set() and In() wait for every other stream, as they do for them.
    # Give each stream its own uploads, pinned source and device memory, and wait for it before its source is refilled.
    lanes = [(drv.Stream(), drv.pagelocked_empty(count, dtype), drv.mem_alloc(nbytes)) for _ in range(2)]
    for step in range(steps):
        lane, host, on_gpu = lanes[step % 2]
        lane.synchronize()  # this lane's last step is over
        fill(host, step)
        drv.memcpy_htod_async(on_gpu, host, lane)
        compute(on_gpu, lane)
    drv.Context.synchronize()  # before the results are read


def two_states() -> list[Any]:
    states = [started(), drv.to_device(harness.batch_of(50))]
    harness.restart_clock()
    return states


def download_in_turn(steps: int) -> None:
    states = two_states()
    for step in range(steps):
        drv.memcpy_dtoh(pinned, compute(states[step % 2]))
        use(pinned)


def download_on_the_default_stream(steps: int) -> None:
    states, lanes = two_states(), [drv.Stream() for _ in range(2)]
    for step in range(steps):
        drv.memcpy_dtoh(pinned, compute(states[step % 2], lanes[step % 2]))
        use(pinned)


@outruns(download_in_turn, steps=200, lag_us=160)
@outruns(download_on_the_default_stream, steps=100, lag_us=500)
def download_in_two_lanes(steps: int) -> None:
    states = two_states()

    # advice: no-overlap default-stream-barrier
    # when: download
    # if no-overlap: If steps do not need each other's results, alternate between two streams.
    # if default-stream-barrier: memcpy_dtoh, get() and Out() wait for every other stream, as they do for them.
    # Give each stream its own downloads and pinned target, and read a result when its stream's turn comes again.
    lanes = [(drv.Stream(), drv.pagelocked_empty(count, dtype)) for _ in range(2)]
    for step in range(steps + 2):
        lane, landed = lanes[step % 2]
        lane.synchronize()  # this lane's last step is over
        if step >= 2:
            use(landed)  # the result of two steps ago
        if step < steps:
            drv.memcpy_dtoh_async(landed, compute(states[step % 2], lane), lane)


@outruns(plain.widened_uploads, steps=16)
def cast_on_the_gpu(steps: int) -> None:
    # advice: widened-upload
    # Upload the narrow array, and cast it on the GPU. Better still, have your kernel take the narrow type.
    narrow = gpuarray.empty(pixels(0).shape, pixels(0).dtype)
    for step in range(steps):
        narrow.set(pixels(step))
        compute(narrow.astype(np.float32))


host_table, table = drv.pagelocked_empty(4 * count, dtype), gpuarray.empty(4 * count, dtype)


def blank_table() -> Any:
    host_table[:] = 0
    table.set(host_table)
    harness.restart_clock()
    return host_table


def upload_the_whole_table(steps: int) -> None:
    host = blank_table()
    for step in range(steps):
        change(host, step)
        table.set(host)
        look_at(table)


@outruns(upload_the_whole_table, steps=16)
def send_the_changes(steps: int) -> None:
    host = blank_table()

    # advice: mostly-unchanged
    # Keep the array on the GPU, note which stretches the CPU changes, and send only those. If they are many, upload
    # their indices and values, and have a kernel store them. This is right only while no other kernel writes to it.
    for step in range(steps):
        for changed in change(host, step):  # slices
            table[changed].set(host[changed])  # table: a GPUArray
        look_at(table)


rows = count // 8


def copy_a_column(set_ends: Any) -> None:
    copy = drv.Memcpy2D()
    set_ends(copy)
    copy.src_pitch, copy.dst_pitch, copy.width_in_bytes, copy.height = 8, 4, 4, rows
    copy(aligned=False)


def upload_row_by_row(steps: int) -> None:
    for step in range(steps):
        fill(pinned[: 2 * rows], step)
        copy_a_column(lambda copy: (copy.set_src_host(pinned), copy.set_dst_device(device.ptr)))
        compute(device[:rows])


@outruns(upload_row_by_row, steps=16)
def pack_then_upload(steps: int) -> None:
    host, columns, on_gpu = pinned[: 2 * rows].reshape(rows, 2), slice(0, 1), device[:rows]

    # advice: narrow-rows
    # when: upload
    # A 2D copy pays for every row. Pack the rows on the CPU, and upload them flat. If the gaps are on the GPU's side,
    # have a kernel spread them out there.
    packed = drv.pagelocked_empty(host[:, columns].shape, host.dtype)
    for step in range(steps):
        fill(host, step)
        packed[:] = host[:, columns]
        drv.memcpy_htod(on_gpu.ptr, packed)  # this copy blocks, so packed is free again
        compute(on_gpu)


def download_row_by_row(steps: int) -> None:
    state = plain.start(2 * rows)
    for _ in range(steps):
        compute(state)
        copy_a_column(lambda copy: (copy.set_src_device(state.ptr), copy.set_dst_host(pinned)))
        use(pinned[:rows])


@outruns(download_row_by_row, steps=32)
def download_whole_rows(steps: int) -> None:
    state, shape, columns = plain.start(2 * rows), (rows, 2), slice(0, 1)

    # advice: narrow-rows
    # when: download
    # A 2D copy pays for every row. Download the whole array flat, and slice it on the CPU. If the gaps are most of it,
    # have your kernel write the rows packed, and download those.
    landed = drv.pagelocked_empty(shape, dtype)
    for _ in range(steps):
        drv.memcpy_dtoh(landed, compute(state).ptr)
        use(landed[:, columns])  # copy what you keep: the next step overwrites it


def read_in_place(steps: int) -> None:
    mapped = drv.pagelocked_empty(count, dtype, mem_flags=drv.host_alloc_flags.DEVICEMAP)
    for step in range(steps):
        fill(mapped, step)
        for _ in range(4):
            compute(np.intp(mapped.base.get_device_pointer()))
        drv.Context.synchronize()


@outruns(read_in_place, steps=16)
def copy_before_reading(steps: int) -> None:
    host, passes = pinned, 4

    # advice: mapped-reread
    # Every read of host memory crosses the link again. Copy the array to the GPU once, and give the kernels that copy
    # in place of get_device_pointer(). If they write to it, copy it back afterwards.
    on_gpu = drv.mem_alloc(host.nbytes)
    for step in range(steps):
        fill(host, step)
        drv.memcpy_htod(on_gpu, host)  # this copy blocks, so host may be changed again
        for _ in range(passes):
            compute(on_gpu)


def your_step(on_gpu: Any, step: int) -> None:
    fill(pinned, step)
    drv.memcpy_htod(on_gpu, pinned)
    compute(on_gpu)


def allocate_in_each_step(steps: int) -> None:
    for step in range(steps):
        your_step(drv.mem_alloc(nbytes), step)


@outruns(allocate_in_each_step)
def allocate_once(steps: int) -> None:
    # advice: device-alloc-churn
    # Each mem_alloc, to_gpu and new GPUArray allocates, and each free waits for the GPU. Allocate before the loop, at
    # the largest size, and reuse that. For GPUArrays of many sizes, pass allocator=DeviceMemoryPool().allocate, with
    # one pool for all.
    on_gpu = drv.mem_alloc(nbytes)
    for step in range(steps):
        your_step(on_gpu, step)


def download_into(landed: Any, steps: int) -> None:
    harness.measure_write_combined(landed)
    state = plain.start()
    for _ in range(steps):
        use(compute(state).get(ary=landed))


def write_combined(steps: int) -> None:
    download_into(drv.pagelocked_empty(count, dtype, mem_flags=drv.host_alloc_flags.WRITECOMBINED), steps)


@lowers("write-combined bytes", write_combined)
def ordinary_pinned_target(steps: int) -> None:
    # advice: write-combined-read
    # The CPU reads write-combined memory without its cache. Give downloads ordinary page-locked memory, and keep
    # WRITECOMBINED for arrays that the CPU only writes.
    landed = drv.pagelocked_empty(count, dtype)  # with no mem_flags

    download_into(landed, steps)


@informs
def gpus_node(_: int) -> None:
    # advice: slow-link
    # Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl --cpunodebind=N
    # --membind=N. The file named here holds the GPU's node.
    address = drv.Context.get_device().pci_bus_id().lower()
    print(f"/sys/bus/pci/devices/{address}/numa_node")

    harness.require_listed(address)


harness.main(take_log)
