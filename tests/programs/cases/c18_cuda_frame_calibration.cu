// source: https://github.com/spectralcode/OCTproZ/issues/24
// expect: none
// Calibrate frames with zero-copy. Neither pinned block appears in any copy, and
// their base addresses are never kernel arguments: the kernel gets pointers past
// a header, inside a struct. Each value crosses the bus once, coalesced.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    std::exit(1);
}

struct Job {
    int count;
    int gain;
    const int* raw;
    int* calibrated;
};

__global__ void calibrate(Job job) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < job.count) job.calibrated[i] = job.raw[i] * job.gain;
}

int main() {
    const int words = 1 << 22, header = 256, count = words - header, frames = 24;
    int *raw, *calibrated, *rawOnGpu, *calibratedOnGpu;
    check(cudaSetDeviceFlags(cudaDeviceMapHost));
    check(cudaHostAlloc(&raw, words * sizeof(int), cudaHostAllocMapped));
    check(cudaHostAlloc(&calibrated, words * sizeof(int), cudaHostAllocMapped));
    check(cudaHostGetDevicePointer(&rawOnGpu, raw, 0));
    check(cudaHostGetDevicePointer(&calibratedOnGpu, calibrated, 0));
    const Job job{count, 3, rawOnGpu + header, calibratedOnGpu + header};

    int correct = 0;
    for (int index = 1; index <= frames; ++index) {
        std::fill_n(raw + header, count, index);
        calibrate<<<count / 256, 256>>>(job);
        check(cudaGetLastError());
        check(cudaDeviceSynchronize());
        correct += calibrated[header] == 3 * index && calibrated[words - 1] == 3 * index;
    }

    check(cudaFreeHost(calibrated));
    check(cudaFreeHost(raw));
    std::printf("%d of %d frames correct\n", correct, frames);
    return correct == frames ? 0 : 1;
}
