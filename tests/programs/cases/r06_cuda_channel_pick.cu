// source: https://github.com/pytorch/pytorch/pull/153176
// expect: narrow-rows
// allow: none
// Upload one channel of an interleaved two-channel recording, and total it.
#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    std::exit(1);
}

static double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

__global__ void accumulate(const unsigned* samples, int count, unsigned long long* total) {
    unsigned long long sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        sum += samples[i];
    for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffffu, sum, offset);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

int main(int argc, char** argv) {
    const bool fixed = argc > 1 && std::strcmp(argv[1], "fixed") == 0;
    const int count = 1 << 22, channels = 2, blocks = 40, warm = 1;
    const size_t word = sizeof(unsigned);

    unsigned *recording, *packed = nullptr, *samples;
    unsigned long long* total;
    check(cudaMallocHost(&recording, count * channels * word));
    if (fixed) check(cudaMallocHost(&packed, count * word));
    check(cudaMalloc(&samples, count * word));
    check(cudaMalloc(&total, sizeof *total));
    check(cudaMemset(total, 0, sizeof *total));
    cudaStream_t stream;
    check(cudaStreamCreate(&stream));

    unsigned long long channelSum = 0, wanted = 0;
    for (int i = 0; i < count; ++i) {
        recording[i * channels] = i % 1000;
        recording[i * channels + 1] = 77777;
        channelSum += i % 1000;
    }

    double start = 0;
    for (int block = 0; block < warm + blocks; ++block) {
        if (block == warm) start = now();
        for (int i = block; i < count; i += 4096, ++channelSum)
            ++recording[i * channels];  // new data arrives
        wanted += channelSum;
        if (fixed) {
            for (int i = 0; i < count; ++i) packed[i] = recording[i * channels];
            check(cudaMemcpyAsync(samples, packed, count * word, cudaMemcpyHostToDevice, stream));
        } else {
            check(cudaMemcpy2DAsync(samples, word, recording, channels * word, word, count,
                                    cudaMemcpyHostToDevice, stream));  // GUILTY narrow-rows
        }
        accumulate<<<512, 256, 0, stream>>>(samples, count, total);
        check(cudaGetLastError());
        check(cudaStreamSynchronize(stream));
    }
    check(cudaDeviceSynchronize());
    const double seconds = now() - start;

    unsigned long long got = 0;
    check(cudaMemcpy(&got, total, sizeof got, cudaMemcpyDeviceToHost));
    check(cudaFreeHost(recording));
    if (fixed) check(cudaFreeHost(packed));
    if (got != wanted) {
        std::fprintf(stderr, "wrong total: %llu, not %llu\n", got, wanted);
        return 1;
    }
    std::printf("RESULT %.4f\n", seconds);
    return 0;
}
