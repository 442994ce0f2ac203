// For cuda_fixes.cu what harness.py is for the others.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

constexpr int count = 1 << 20, steps = 12, stride = 4096;
constexpr size_t bytes = count * sizeof(float);

inline float *device, *pinned;  // Before each fix, `pinned` holds the first step's data.
inline cudaStream_t stream;

inline float* gpu_log;
inline int calls = 0;
inline int fix_number = 0;  // In every value, so that no two fixes move the same data.
inline std::vector<float> seen;

inline void check(cudaError_t result) {
    if (result == cudaSuccess) return;
    std::fprintf(stderr, "%s\n", cudaGetErrorName(result));
    std::exit(1);
}

__global__ void work(float* data, float* log) {
    for (const long long start = clock64(); clock64() - start < 12000000;) {
    }
    for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < count; at += gridDim.x * blockDim.x) {
        if (at % stride == 0) log[at / stride] = data[at];
        data[at] = data[at] * 0.5f + 1;
    }
}

inline void compute(float* data, cudaStream_t lane = nullptr) {
    work<<<64, 256, 0, lane>>>(data, gpu_log + calls++ * (count / stride));
    check(cudaGetLastError());
}

inline void fill(float* host, int step) {
    for (int at = 0; at < count; ++at) host[at] = static_cast<float>(at % 13 + 100 * fix_number + step);
}

inline std::vector<std::vector<float>> pieces(int step) {
    std::vector<float> whole(count);
    fill(whole.data(), step);
    std::vector<std::vector<float>> all;
    for (auto next = whole.begin(); next != whole.end(); next += stride)
        all.emplace_back(next, next + stride);
    return all;
}

inline void use(const float* result, int length) {
    seen.insert(seen.end(), result, result + length);
}

inline void require_listed(const std::string& pci_address) {
    if (std::filesystem::exists("/sys/bus/pci/devices/" + pci_address)) return;
    std::fprintf(stderr, "sysfs has no device %s\n", pci_address.c_str());
    std::exit(1);
}

enum class Feed { fresh, same, chained };
enum class Read { each, last, none, one_value_of_each };

struct Fix {
    const char* name;
    void (*run)();
    Feed feed;
    Read read;
};

inline void plain_program(Feed feed, Read read) {
    std::vector<float> host(count), result(count);
    for (int step = 0; step < steps; ++step) {
        if (feed == Feed::fresh || step == 0) fill(host.data(), step);
        check(cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice));
        compute(device);
        check(cudaMemcpy(result.data(), device, bytes, cudaMemcpyDeviceToHost));
        if (feed == Feed::chained) host = result;
        if (read == Read::each || (read == Read::last && step == steps - 1)) use(result.data(), count);
        if (read == Read::one_value_of_each) use(result.data(), 1);
    }
}

/// What the CPU and then the GPU saw.
template <class Program>
std::vector<float> observe(Program program) {
    seen.clear();
    calls = 0;
    fill(pinned, 0);
    program();
    check(cudaDeviceSynchronize());
    std::vector<float> logged(calls * (count / stride));
    check(cudaMemcpy(logged.data(), gpu_log, logged.size() * sizeof(float), cudaMemcpyDeviceToHost));
    use(logged.data(), static_cast<int>(logged.size()));
    return seen;
}

inline int run_fixes(const std::vector<Fix>& fixes, bool compares) {
    check(cudaMalloc(&device, bytes));
    check(cudaMallocHost(&pinned, bytes));
    check(cudaMalloc(&gpu_log, steps * (count / stride) * sizeof(float)));
    check(cudaStreamCreate(&stream));
    std::string wrong;
    for (const Fix& fix : fixes) {
        const auto result = observe(fix.run);
        if (compares && result != observe([&] { plain_program(fix.feed, fix.read); }))
            wrong += std::string(" ") + fix.name;
        ++fix_number;
    }
    if (!wrong.empty()) std::fprintf(stderr, "wrong results from%s\n", wrong.c_str());
    return wrong.empty() ? 0 : 1;
}
