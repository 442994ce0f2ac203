"""framework_copies.py NAME sends an array up and down with that framework, and prints a hash of what came back."""

import hashlib
import multiprocessing
import sys

import numpy


def with_torch(array):
    import torch

    with torch.cuda.stream(torch.cuda.Stream()):
        on_gpu = torch.from_numpy(array).to("cuda", non_blocking=True) + 1
        return on_gpu.cpu().numpy()


def with_cupy(array):
    import cupy

    on_gpu = cupy.empty_like(array)
    on_gpu.set(array)
    return (on_gpu + 1).get()


def with_numba(array):
    from numba import cuda

    return cuda.to_device(array).copy_to_host()


def with_pycuda(array):
    import pycuda.autoinit
    import pycuda.driver

    return pycuda.driver.from_device_like(pycuda.driver.to_device(array), array)


def with_jax(array):
    import jax

    # Below a GiB it copies through pinned buffers of its own.
    return numpy.asarray(jax.device_put(numpy.tile(array, 30))[-array.size :] + 1)


def with_a_child(array):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(with_cupy, [array])


if __name__ == "__main__":
    sent = numpy.random.default_rng(1).integers(0, 1 << 30, 9_000_001, numpy.int32)
    for _ in range(2):
        print(hashlib.sha256(globals()["with_" + sys.argv[1]](sent)).hexdigest())
