# library: JAX
# framework: JAX
# copy calls: jax/_src/api.py:device_put jax/_src/api.py:device_get jax/_src/array.py jax/_src/numpy/*:*array

import gc
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import harness
import jax
import jax.numpy as jnp
import numpy as np
from harness import changes, count, dtype, factor, fill, informs, lowers, outruns, pieces, pixels, use
from jax_harness import compute, look_at, take_log

plain = harness.Plain(lambda host: jax.device_put(host).block_until_ready(), compute, np.array)


@outruns(plain.round_trips, steps=8)
def stay_on_the_gpu(steps: int) -> None:
    data = harness.batch_of(0)

    # advice: round-trip hidden-staging pageable-transfer async-but-pageable
    # when: round-trip or goes-back-up
    # preferred
    # if !round-trip: What comes down goes up again, so the CPU may not need it at all.
    # Keep the data on the GPU between steps, and download only what the CPU reads.
    state = jax.device_put(data)
    for _ in range(steps):
        state = compute(state)
    use(np.asarray(state))


@outruns(plain.round_trips, steps=8)
def park_in_pinned_memory(steps: int) -> None:
    state = plain.start()

    # advice: round-trip hidden-staging pageable-transfer async-but-pageable pinned-unused pin-churn
    # when: upload, download
    # np.asarray and device_put go through JAX's own pinned buffer, with a CPU copy. Keep data that you only park on the
    # host in pinned_host memory. JAX's arrays never change, so this needs no wait.
    device, pinned = state.sharding, state.sharding.with_memory_kind("pinned_host")
    for _ in range(steps):
        parked = jax.device_put(compute(state), pinned)
        state = jax.device_put(parked, device)
    use(np.asarray(state))


@outruns(plain.same_upload, steps=16)
def upload_once(steps: int) -> None:
    data = harness.batch_of(0)

    # advice: duplicate-transfer
    # A NumPy array goes up on every call. So do parameters that were restored as NumPy arrays. Upload them once, and
    # pass the JAX arrays. This is right only while the CPU does not change the data, and no step donates it.
    kept = jax.device_put(data)
    for _ in range(steps):
        compute(kept)


batch_size, batches = 2, 3
dataset = np.stack([harness.batch_of(row, count // 2) for row in range(batch_size * batches)])


def pass_numpy_batches(steps: int) -> None:
    for step in range(steps):
        first = step % batches * batch_size
        compute(dataset[first : first + batch_size])


@outruns(pass_numpy_batches, steps=48)
def cut_batches_on_the_gpu(steps: int) -> None:
    # advice: hidden-staging pageable-transfer async-but-pageable
    # when: upload, !download
    # preferred
    # A NumPy array that is passed to a jitted function or device_put goes up through JAX's own pinned buffer, with a
    # CPU copy, and neither JAX nor Flax has a setting to skip that. If the batches are cut from arrays that fit on the
    # GPU, upload those once, and cut the batches there.
    on_gpu = jax.device_put(dataset)  # once, outside the loop
    for step in range(steps):
        compute(jax.lax.dynamic_slice_in_dim(on_gpu, step % batches * batch_size, batch_size))


@outruns(pass_numpy_batches, steps=48)
def park_the_batches(steps: int) -> None:
    # advice: hidden-staging pageable-transfer async-but-pageable pinned-unused pin-churn
    # when: upload, !download
    # preferred
    # If the same batches come round in each epoch, put them in pinned_host memory once. From there they go up with no
    # CPU copy. They stay locked in RAM.
    gpu = jax.sharding.SingleDeviceSharding(jax.devices()[0])
    parked = [jax.device_put(batch, gpu.with_memory_kind("pinned_host")) for batch in np.split(dataset, batches)]
    for step in range(steps):
        compute(jax.device_put(parked[step % batches], gpu))


def new_batches(steps: int) -> Iterator[Any]:
    for step in range(steps):
        yield dataset[step % batches * batch_size :][:batch_size] if harness.run.is_timed else harness.batch_of(step)


def read(result: jax.Array) -> None:
    result.block_until_ready()


def upload_in_turn(steps: int) -> None:
    for batch in new_batches(steps):
        read(compute(plain.upload(batch)))


@outruns(upload_in_turn, steps=16, lag_us=1200)
def upload_one_ahead(steps: int) -> None:
    source = new_batches(steps)

    # advice: no-overlap hidden-staging pageable-transfer async-but-pageable
    # when: upload, no-overlap or !download
    # Upload the next batch on another thread while this one is computed. Each batch must be an array of its own, since
    # it may still be read after device_put has returned.
    with ThreadPoolExecutor(max_workers=1) as feeder:
        coming = feeder.submit(lambda: jax.device_put(next(source, None)))
        while (batch := coming.result()) is not None:
            coming = feeder.submit(lambda: jax.device_put(next(source, None)))
            read(compute(batch))  # as with float(loss), which waits


def download_in_turn(steps: int) -> None:
    state = plain.start()
    for _ in range(steps):
        state = compute(state)
        use(np.asarray(state))


@outruns(download_in_turn, steps=16, lag_us=1200)
def download_one_behind(steps: int) -> None:
    state = plain.start()

    # advice: no-overlap hidden-staging pageable-transfer async-but-pageable pinned-unused pin-churn
    # when: download, no-overlap or !upload
    # if !no-overlap: np.asarray goes through JAX's own pinned buffer, with a CPU copy, and JAX has no setting to skip
    #   that. Reduce or slice on the GPU first, if you can.
    # Start each download early, and read it a step later, so that it travels while the next step is computed. That step
    # must not donate the array.
    last = None
    for _ in range(steps):
        state = compute(state)
        state.copy_to_host_async()
        if last is not None:
            use(np.asarray(last))
        last = state
    use(np.asarray(state))


# More than the pool holds already, where that is measured.
large_size = 20 * count if harness.is_judged() else count // 2


def resident_bytes() -> int:
    gc.collect()  # JAX frees the host arrays of finished transfers only now.
    return 4096 * int(Path("/proc/self/statm").read_text().split()[1])


def measure_pool(download: Any) -> None:
    """The pool never shrinks, and the fix runs first."""
    large = compute(jnp.arange(large_size, dtype=dtype)).block_until_ready()
    jax.block_until_ready(jnp.array_split(large, 8))
    before = resident_bytes()
    use(download(large))
    del large
    harness.measure(resident_bytes() - before)


def download_whole(_: int) -> None:
    measure_pool(np.asarray)


@lowers("more bytes in RAM afterwards", download_whole)
def download_in_parts(_: int) -> None:
    def download(result: jax.Array) -> Any:
        # advice: pinned-oversize
        # when: download
        # JAX's pinned pool grows in powers of two, to fit the largest transfer. Download a large array in parts.
        on_host = np.concatenate([np.asarray(part) for part in jnp.array_split(result, 8)])

        return on_host

    measure_pool(download)


def measure_upload_pool(upload: Any) -> None:
    large = np.arange(2 * large_size, dtype=dtype)
    before = resident_bytes()
    compute(upload(large)).block_until_ready()
    harness.measure(resident_bytes() - before)


def upload_whole(_: int) -> None:
    measure_upload_pool(jax.device_put)


@lowers("more bytes in RAM afterwards", upload_whole)
def upload_in_parts(_: int) -> None:
    def upload(data: Any) -> jax.Array:
        # advice: pinned-oversize
        # when: upload
        # JAX's pinned pool grows in powers of two, to fit the largest transfer. Upload a large array in parts.
        on_gpu = jnp.concatenate([jax.device_put(part).block_until_ready() for part in np.array_split(data, 8)])

        return on_gpu

    measure_upload_pool(upload)


def refill(host: Any, step: int, uploaded: jax.Array | None) -> None:
    """Whether an unfinished upload goes wrong is up to a thread of JAX's, so such uploads are only counted."""
    harness.measure((harness.run.measured or 0) + (uploaded is not None and not uploaded.is_ready()))
    jax.block_until_ready(uploaded)
    fill(host, step)


def refill_without_waiting(steps: int) -> None:
    host, on_gpu = np.empty(count, dtype), None
    for step in range(steps):
        refill(host, step, on_gpu)
        on_gpu = jax.device_put(host)
        compute(on_gpu)


@lowers("uploads under way at a refill", refill_without_waiting)
def wait_for_the_upload(steps: int) -> None:
    host, on_gpu = np.empty(count, dtype), None
    for step in range(steps):
        refill(host, step, on_gpu)

        # advice: host-buffer-race
        # when: upload
        # device_put may read the array after it has returned. Wait for it before you write to the array again.
        on_gpu = jax.device_put(host).block_until_ready()

        compute(on_gpu)


def upload_each_piece(steps: int) -> None:
    for step in range(steps):
        compute(jnp.concatenate([jax.device_put(piece) for piece in pieces(step)]))


@outruns(upload_each_piece, steps=2)
def one_upload_for_all(steps: int) -> None:
    # advice: small-transfers
    # when: upload
    # Each leaf of a pytree is a copy. Join the pieces in a new array, and upload that.
    for step in range(steps):
        compute(jax.device_put(np.concatenate(pieces(step))))


def download_each_element(steps: int) -> None:
    state = plain.start(64)
    for _ in range(steps):
        state = compute(state)
        use([float(state[at]) for at in range(64)])


@outruns(download_each_element, steps=2)
def one_download_for_all(steps: int) -> None:
    state = plain.start(64)

    # advice: small-transfers
    # when: download
    # Each float() or np.asarray on a part of an array is a copy and a wait. Download the whole once, and index that.
    # Join separate arrays first, with jnp.stack.
    for _ in range(steps):
        state = compute(state)
        values = np.asarray(state)
        use([values[at] for at in range(len(values))])


@outruns(plain.read_in_each_step, steps=40, lag_us=200)
def read_after_the_loop(steps: int) -> None:
    state = plain.start(256)

    # advice: sync-readback
    # when: download
    # Keep values as JAX arrays through the loop, and read them after it. Where the value decides whether the loop goes
    # on, the read must stay: make it every few steps, if extra steps do no harm.
    values = []
    for _ in range(steps):
        state = compute(state)
        values.append(state[0])
    use(np.asarray(jnp.stack(values)))


@outruns(plain.number_in_each_step, steps=60)
def upload_before_the_loop(steps: int) -> None:
    # advice: sync-readback
    # when: upload
    # Each Python or NumPy number that a jitted function is given is an upload. Upload those of all steps at once, or
    # work them out inside the function.
    factors = jnp.asarray([[factor(step)] for step in range(steps)], dtype)
    for one in factors:
        compute(one)


@outruns(plain.widened_uploads, steps=12)
def cast_on_the_gpu(steps: int) -> None:
    # advice: widened-upload
    # Upload the narrow array, and cast it on the GPU, best inside the jitted function. jnp.asarray with a dtype casts
    # on the CPU.
    for step in range(steps):
        compute(jax.device_put(pixels(step)).astype(jnp.float32))


def upload_the_whole_table(steps: int) -> None:
    host = np.zeros(4 * count, dtype)
    for step in range(steps):
        harness.change(host, step)
        look_at(plain.upload(host))


@outruns(upload_the_whole_table, steps=6)
def send_the_changes(steps: int) -> None:
    table = jnp.zeros(4 * count, dtype)

    # advice: mostly-unchanged
    # Keep the array on the GPU, and send only the entries that changed, with their places. Inside a jitted function
    # that donates the array, the update is made in place.
    for step in range(steps):
        where, values = changes(step)  # indices, each once, and their new values
        table = table.at[where].set(values)
        look_at(table)


def your_kernels(state: jax.Array) -> jax.Array:
    for _ in range(20):
        state = jnp.roll(state, 1) + 1
    return state


def launch_each_kernel(steps: int) -> None:
    state = plain.start(256)
    for _ in range(steps):
        state = your_kernels(state)
    use(np.asarray(state))


@outruns(launch_each_kernel, steps=12)
def jit_the_step(steps: int) -> None:
    state = plain.start(256)

    # advice: launches
    # Outside jit, each operation is a launch. Jit the whole step, so that its kernels are fused. If it is jitted
    # already, run several steps in one call, with jax.lax.scan.
    step = jax.jit(your_kernels)  # once, before the loop
    for _ in range(steps):
        state = step(state)

    use(np.asarray(state))


@informs
def gpus_node(_: int) -> None:
    # advice: slow-link
    # Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl --cpunodebind=N
    # --membind=N. The files named here hold each GPU's node.
    query = ["nvidia-smi", "--query-gpu=pci.bus_id", "--format=csv,noheader"]
    for listed in subprocess.check_output(query, text=True).split():
        domain, rest = listed.lower().split(":", 1)
        address = f"{int(domain, 16):04x}:{rest}"
        print(f"/sys/bus/pci/devices/{address}/numa_node")

    harness.require_listed(address)


harness.main(take_log, mostly_compiles=True)
