// It needs kernels.cubin in its working folder: nvcc -cubin -arch=native kernels.cu
#include "lesson.cuh"

int main(int count, char** arguments) {
    constexpr size_t array_size = 16 * sizeof(float);
    float *values, *on_gpu, *mapped;
    cudaHostAlloc(&values, array_size, cudaHostAllocMapped);
    std::fill_n(values, 16, 1.5f);
    cudaMalloc(&on_gpu, array_size);
    cudaMemcpy(on_gpu, values, array_size, cudaMemcpyDefault);

    CUmodule module;
    CUdeviceptr my_array;
    size_t size;
    // show: both
    if (cuModuleLoad(&module, "kernels.cubin")) return status(false);
    cuModuleGetGlobal(&my_array, &size, module, "my_array");

    const auto show = [&](float* array, int is_mapped) {
        CUfunction kernel;
        cuModuleGetFunction(&kernel, module, "show");
        void* given[]{&array, &is_mapped};
        cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, given, nullptr);
        cuCtxSynchronize();
    };
    if (is_wrong(count, arguments)) {
        // show: wrong
        cuMemcpyHtoD(my_array, values, size);
        show(on_gpu, false);
    } else {
        // show: right
        cuMemcpyHtoD(my_array, &on_gpu, size);
        show(on_gpu, false);
        // Or mapped memory:
        cudaHostGetDevicePointer(&mapped, values, 0);
        cuMemcpyHtoD(my_array, &mapped, size);
        show(mapped, true);
    }
    std::printf("global_bytes: %zu\narray_bytes: %zu\n", size, array_size);
    return status();
}
