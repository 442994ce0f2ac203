// Each block sums one tile of the input, modulo 2^32. Much goes up and almost nothing comes back.
#include "common.cuh"

extern "C" __global__ void reduce_kernel(const unsigned* values, unsigned* sums, size_t n, size_t first,
                                         size_t /*last*/) {
    const size_t tile = first + blockIdx.x;
    const size_t end = min(n, (tile + 1) * reduce_tile);
    unsigned sum = 0;
    for (size_t i = tile * reduce_tile + threadIdx.x; i < end; i += threads_per_block) sum += values[i];

    __shared__ unsigned partial[threads_per_block];
    partial[threadIdx.x] = sum;
    for (unsigned half = threads_per_block / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0) sums[tile] = partial[0];
}
