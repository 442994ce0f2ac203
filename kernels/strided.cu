// Reads a table column by column. Neighbouring threads read 128 bytes apart, so on mapped memory
// each 4-byte value costs a request of its own on the link.
#include "common.cuh"

extern "C" __global__ void strided_kernel(const unsigned* table, unsigned* out, size_t n, size_t first,
                                          size_t last) {
    const size_t i = first + thread_index();
    if (i >= last) return;
    const size_t rows = n / strided_columns;
    const bool in_full_row = i < rows * strided_columns;
    out[i] = table[in_full_row ? (i % rows) * strided_columns + i / rows : i];
}
