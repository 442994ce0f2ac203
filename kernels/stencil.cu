// A five-point blur that repeats the values at the edges. A piece needs only its neighbours' nearest values,
// so one piece can go up while another comes down.
#include "common.cuh"

extern "C" __global__ void stencil_kernel(const float* in, float* out, size_t n, size_t first, size_t last) {
    const size_t i = first + thread_index();
    if (i >= last) return;
    const auto left = [&](size_t by) { return in[i < by ? 0 : i - by]; };
    const auto right = [&](size_t by) { return in[min(i + by, n - 1)]; };
    out[i] = (left(2) + 4 * left(1) + 6 * in[i] + 4 * right(1) + right(2)) / 16;
}
