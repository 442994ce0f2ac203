#include "lesson.cuh"

__global__ void twice(const float* a, float* b) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    b[i] = 2 * a[i];
}

int main(int count, char** arguments) {
    constexpr int n = 1 << 24;
    constexpr size_t size = n * sizeof(float);
    constexpr auto any = cudaMemcpyDefault;
    float *a, *b, *a_gpu, *b_gpu;
    // show: both
    cudaHostAlloc(&a, size, cudaHostAllocMapped);
    cudaHostAlloc(&b, size, cudaHostAllocMapped);

    std::fill_n(a, n, 1);
    if (is_wrong(count, arguments)) {
        // show: wrong
        cudaMalloc(&a_gpu, size);
        cudaMalloc(&b_gpu, size);
        cudaMemcpy(a_gpu, a, size, any);
        twice<<<n / 256, 256>>>(a_gpu, b_gpu);
        cudaMemcpy(b, b_gpu, size, any);
    } else {
        // show: right
        cudaHostGetDevicePointer(&a_gpu, a, 0);
        cudaHostGetDevicePointer(&b_gpu, b, 0);
        twice<<<n / 256, 256>>>(a_gpu, b_gpu);
        cudaDeviceSynchronize();
    }
    std::printf("array_bytes: %zu\n", size);
    return status(std::count(b, b + n, 2) == n);
}
