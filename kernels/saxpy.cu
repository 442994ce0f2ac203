// out = a * x + y. Each value is read or written once, so on mapped memory the two directions overlap.
#include "common.cuh"

extern "C" __global__ void saxpy_kernel(const float* x, const float* y, float* out, size_t /*n*/,
                                        size_t first, size_t last) {
    const size_t i = first + thread_index();
    if (i < last) out[i] = saxpy_scale * x[i] + y[i];
}
