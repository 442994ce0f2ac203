// It needs kernels.cubin in its working folder: nvcc -cubin -arch=native kernels.cu
#include "lesson.cuh"

int main(int count, char** arguments) {
    constexpr int n = 1 << 22;
    float* a;
    cudaMalloc(&a, n * sizeof(float));
    cudaMemset(a, 0, n * sizeof(float));
    CUmodule module;
    if (cuModuleLoad(&module, "kernels.cubin")) return status(false);

    const auto time_kernel = [&](const char* name, const char* label) {
        CUfunction kernel;
        cuModuleGetFunction(&kernel, module, name);
        float never = -1;
        void* values[]{&a, &never};
        print_time(label,
                   [&] { cuLaunchKernel(kernel, n / 256, 1, 1, 256, 1, 1, 0, nullptr, values, nullptr); });
    };
    time_kernel("whole", "whole");
    if (is_wrong(count, arguments)) {
        // show: wrong
        time_kernel("early", "part");
    } else {
        // show: right
        time_kernel("guarded", "part");  // never = -1
    }
    return status();
}
