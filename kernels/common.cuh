#pragma once

#include "shapes.hpp"

using namespace pinscope::kernels;

__device__ inline size_t thread_index() {
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

// Each thread copies four words with one 16-byte load and one store. The array's last thread may have fewer.
__device__ inline void copy_four_words(const unsigned* from, unsigned* to, size_t n) {
    const size_t at = 4 * thread_index();
    if (at + 4 <= n) {
        *reinterpret_cast<uint4*>(to + at) = *reinterpret_cast<const uint4*>(from + at);
    } else {
        for (size_t i = at; i < n; ++i) to[i] = from[i];
    }
}
