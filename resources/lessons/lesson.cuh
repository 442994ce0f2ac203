// What the lessons' C++ programs share. Each takes one argument, wrong or right.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

inline bool is_wrong(int count, char** arguments) {
    return count > 1 && std::string(arguments[1]) == "wrong";
}

// Prints the median time of a few calls, with the GPU's work, after one that warms up.
template <class Work>
void print_time(const char* name, Work work) {
    std::vector<double> times;
    for (int call = 0; call < 6; ++call) {
        const auto start = std::chrono::steady_clock::now();
        work();
        cudaDeviceSynchronize();
        times.push_back(
            std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin() + 1, times.end());
    std::printf("%s_ns: %.0f\n", name, times[3]);
}

inline const char* name_of(CUresult result) {
    const char* name = "unknown error";
    cuGetErrorName(result, &name);
    return result == CUDA_SUCCESS ? "ok" : name;
}

// The program's exit status.
inline int status(bool is_right = true) {
    cudaDeviceSynchronize();
    const cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess && is_right) return 0;
    std::fprintf(stderr, "%s\n", error != cudaSuccess ? cudaGetErrorString(error) : "the result is wrong");
    return 1;
}
