// Kernels for the tests of `pinscope lab --source`. The fake driver plays each by its name.
#include <cstdio>

__device__ float* my_array;

__device__ size_t position() {
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

extern "C" __global__ void scale(const float* in, float* out, size_t n) {
    if (position() < n) out[position()] = 2 * in[position()];
}

extern "C" __global__ void through_global(size_t n) {
    if (position() < n) my_array[position()] *= 2;
}

extern "C" __global__ void chatty(const float* in, float* out, size_t n) {
    if (position() == 0) printf("%d elements\n", int(n));
    if (position() < n) out[position()] = 2 * in[position()];
}

extern "C" __global__ void lazy(const float* in, float* out, size_t n) {
    float sum = 0;
    for (size_t i = 0; i < n; ++i) sum += in[i];
    if (sum == sum || sum != sum) return;
    *out = sum;
}

extern "C" __global__ void unsteady(const float* in, float* out, size_t n) {
    static float launches = 0;
    if (position() == 0 && n > 0) *out = in[0] + ++launches;
}

extern "C" __global__ void faulty(const float* in, float* out, size_t n) {
    out[n << 30] = in[0];
}

// It ends by itself, after two seconds.
extern "C" __global__ void slow(const float* in, float* out, size_t n) {
    for (int nap = 0; nap < 2000 && position() == 0; ++nap) __nanosleep(1'000'000);
    if (position() < n) out[position()] = 2 * in[position()];
}

struct Job {
    const float* in;
    float* out;
    size_t n;
};

extern "C" __global__ void packed(Job job) {
    if (position() < job.n) job.out[position()] = 2 * job.in[position()];
}

// An element depends on its place, so a piece of the array gives another result.
extern "C" __global__ void numbered(const float* in, float* out, size_t n) {
    if (position() < n) out[position()] = in[position()] + position();
}
