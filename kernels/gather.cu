// Looks up a few scattered values in a large table. A copy moves the whole table; zero-copy moves what is
// read.
#include "common.cuh"

extern "C" __global__ void gather_kernel(const unsigned* table, unsigned* out, size_t n, size_t first,
                                         size_t last) {
    const size_t i = first + thread_index();
    if (i < last) out[i] = table[(i * gather_jump) % n];
}
