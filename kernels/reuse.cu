// Every value is read many times, by threads far apart. A copy crosses the link once;
// mapped memory crosses it again for each read that misses the GPU's caches.
#include "common.cuh"

extern "C" __global__ void reuse_kernel(const unsigned* values, unsigned* out, size_t n, size_t first,
                                        size_t last) {
    const size_t i = first + thread_index();
    if (i >= last) return;
    unsigned sum = 0;
    size_t at = i;
    for (unsigned read = 1; read <= reuse_reads; ++read) {
        sum += read * values[at];
        at += n / reuse_reads;
        if (at >= n) at -= n;
    }
    out[i] = sum;
}
