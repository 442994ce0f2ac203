// The tracer's worst case: a tiny copy, an empty kernel and a wait. Prints a round's mean nanoseconds and the
// peak KiB.
#include <cuda_runtime.h>
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void nothing() {}

int main(int count, char** arguments) {
    constexpr int rounds_per_batch = 1000;
    const long batches = (count > 1 ? std::atol(arguments[1]) : 50'000) / rounds_per_batch;
    int *host, *device;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMallocHost(&host, sizeof(int));
    cudaMalloc(&device, sizeof(int));
    std::vector<double> times;
    for (long batch = 0; batch < batches; ++batch) {
        const auto start = std::chrono::steady_clock::now();
        for (int round = 0; round < rounds_per_batch; ++round) {
            cudaMemcpyAsync(device, host, sizeof(int), cudaMemcpyHostToDevice, stream);
            nothing<<<1, 1, 0, stream>>>();
            if (cudaStreamSynchronize(stream) != cudaSuccess) return 1;
        }
        times.push_back(
            std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
    }
    // The mean, so that the tracer's occasional work counts, without the first batch's start-up.
    double sum = 0;
    for (size_t batch = 1; batch < times.size(); ++batch) sum += times[batch];
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::printf("RESULT %.0f %ld\n", sum / double(times.size() - 1) / rounds_per_batch, usage.ru_maxrss);
}
