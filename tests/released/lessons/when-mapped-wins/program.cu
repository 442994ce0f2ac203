#include "lesson.cuh"

__global__ void reuse(const float* a, float* sums, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    // show: both
    for (int read = 0; read < 16; ++read) sum += a[(i + read * (n / 16)) % n];

    sums[i] = sum;
}

int main(int count, char** arguments) {
    constexpr int n = 1 << 24;
    constexpr size_t size = n * sizeof(float);
    float *a, *a_gpu, *mapped, *sums;
    cudaHostAlloc(&a, size, cudaHostAllocMapped);
    cudaMalloc(&a_gpu, size);
    cudaMalloc(&sums, size);
    std::fill_n(a, n, 1);
    print_time("time", [&] {
        if (is_wrong(count, arguments)) {
            // show: wrong
            cudaHostGetDevicePointer(&mapped, a, 0);
            reuse<<<n / 256, 256>>>(mapped, sums, n);
        } else {
            // show: right
            cudaMemcpy(a_gpu, a, size, cudaMemcpyDefault);
            reuse<<<n / 256, 256>>>(a_gpu, sums, n);
        }
    });
    float first = 0;
    cudaMemcpy(&first, sums, sizeof first, cudaMemcpyDefault);
    return status(first == 16);
}
