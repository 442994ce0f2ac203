"""The fixes that findings show for JAX. Each runs from its "fix:" comment to the next empty line."""

import os
import subprocess

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import harness
import jax
import jax.numpy as jnp
import numpy as np
from harness import count, dtype, fill, pieces, replaces, steps, stride, use

log: list[jax.Array] = []
ballast = jnp.full((4096, 4096), 1 / 4096, jnp.float32)


@jax.jit
def work(data: jax.Array, square: jax.Array) -> tuple[jax.Array, jax.Array]:
    for _ in range(50):
        square = square @ square
    # The result waits for the products, and is the same whatever they are.
    return jnp.where(square[0, 0] >= 0, data * 0.5 + 1, 0), data[::stride]


def compute(on_gpu: jax.Array) -> jax.Array:
    result, seen = work(on_gpu, ballast)
    log.append(seen)
    return result


def take_log() -> object:
    seen = np.asarray(jnp.stack(log))
    log.clear()
    return seen


@replaces("chained", "last")
def park_in_pinned_memory() -> None:
    state = jax.device_put(harness.batch_of(0))

    # fix: hidden-staging pageable-transfer async-but-pageable pinned-unused pin-churn
    # np.asarray and device_put go through JAX's own pinned buffer, with a CPU copy. Keep data that you only park on the
    # host in pinned_host memory; where NumPy must have it, move less, or start the copy early with
    # copy_to_host_async(). JAX's arrays never change, so none of this needs a wait.
    device, pinned = state.sharding, state.sharding.with_memory_kind("pinned_host")
    for _ in range(steps):
        parked = jax.device_put(compute(state), pinned)
        state = jax.device_put(parked, device)
    use(np.asarray(state))


@replaces("chained", "last")
def download_in_parts() -> None:
    result = jax.device_put(harness.batch_of(0))
    for _ in range(steps):
        result = compute(result)

    # fix: pinned-oversize
    # JAX's pinned pool grows in powers of two, to fit the largest transfer. Move a large array in parts.
    use(np.concatenate([np.asarray(part) for part in jnp.array_split(result, 3)]))


@replaces("fresh", "none")
def wait_for_the_upload() -> None:
    # fix: host-buffer-race
    # Wait for the upload before you write to its array again.
    host = np.empty(count, dtype)
    for step in range(steps):
        fill(host, step)
        compute(jax.device_put(host).block_until_ready())


@replaces("fresh", "none")
def one_copy_for_all() -> None:
    # fix: small-transfers
    # Join the pieces in a new array, and move them once.
    for step in range(steps):
        compute(jax.device_put(np.concatenate(pieces(step))))


@replaces("chained", "one value of each")
def read_after_the_loop() -> None:
    state = jax.device_put(harness.batch_of(0))

    # fix: sync-readback
    # Keep values as JAX arrays through the loop, and read them after it. Where the value decides whether the loop goes
    # on, the read must stay: make it every few steps, if extra steps do no harm.
    values = []
    for _ in range(steps):
        state = compute(state)
        values.append(state[0])
    use(np.asarray(jnp.stack(values)))


@replaces("same", "none")
def upload_once() -> None:
    data = harness.batch_of(0)

    # fix: duplicate-transfer
    # Upload once, and pass the JAX array. This is right only while the CPU does not change the data, and no step
    # donates it.
    kept = jax.device_put(data)
    for _ in range(steps):
        compute(kept)


@replaces("chained", "last")
def stay_on_the_gpu() -> None:
    data = harness.batch_of(0)

    # fix: round-trip
    # Keep the data on the GPU between steps, and download only what the CPU reads.
    state = jax.device_put(data)
    for _ in range(steps):
        state = compute(state)
    use(np.asarray(state))


@replaces("fresh", "none")
def upload_one_ahead() -> None:
    batches = map(harness.batch_of, range(steps))

    # fix: no-overlap
    # Start the next upload before you use this one, and do not block in between. Each batch must be an array of its
    # own, since it may still be read after device_put has returned.
    current = jax.device_put(next(batches))
    for batch in batches:
        coming = jax.device_put(batch)
        compute(current)
        current = coming
    compute(current)  # the last batch


def gpus_node() -> None:
    # fix: slow-link
    # Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl --cpunodebind=N
    # --membind=N. The files named here hold each GPU's node.
    query = ["nvidia-smi", "--query-gpu=pci.bus_id", "--format=csv,noheader"]
    for listed in subprocess.check_output(query, text=True).split():
        domain, rest = listed.lower().split(":", 1)
        address = f"{int(domain, 16):04x}:{rest}"
        print(f"/sys/bus/pci/devices/{address}/numa_node")

    harness.require_listed(address)


gpus_node()
harness.Framework(lambda host: jax.device_put(host.copy()), compute, np.array, take_log).main()
