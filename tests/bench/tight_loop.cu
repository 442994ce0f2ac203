// The tracer's worst case: a tiny copy, an empty kernel and a wait. It takes turns as turns.py does; with an
// argument it runs so many rounds, and prints its peak KiB.
#include <cuda_runtime.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

__global__ void nothing() {}

int main(int count, char** arguments) {
    int *host, *device;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMallocHost(&host, sizeof(int));
    cudaMalloc(&device, sizeof(int));
    // The mean, so that the tracer's occasional work counts.
    const auto time_of = [&](long rounds) {
        const auto start = std::chrono::steady_clock::now();
        for (long round = 0; round < rounds; ++round) {
            cudaMemcpyAsync(device, host, sizeof(int), cudaMemcpyHostToDevice, stream);
            nothing<<<1, 1, 0, stream>>>();
            if (cudaStreamSynchronize(stream) != cudaSuccess) std::exit(1);
        }
        return std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count() / rounds;
    };
    if (count > 1) {
        time_of(std::atol(arguments[1]));
        rusage usage{};
        getrusage(RUSAGE_SELF, &usage);
        std::printf("%ld\n", usage.ru_maxrss);
        return 0;
    }
    for (long rounds = 1000; rounds > 0;) {
        time_of(100);
        std::printf("TURN %ld %d\n", time_of(rounds), getpid());
        std::fflush(stdout);
        if (std::scanf("%ld", &rounds) != 1) break;
    }
}
