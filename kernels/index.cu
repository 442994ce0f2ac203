// a[i] = i. Nothing goes up, and each value is written once, in order: the ideal case for mapped output.
#include "common.cuh"

extern "C" __global__ void index_kernel(unsigned* a, size_t /*n*/, size_t first, size_t last) {
    const size_t i = first + thread_index();
    if (i < last) a[i] = static_cast<unsigned>(i);
}
