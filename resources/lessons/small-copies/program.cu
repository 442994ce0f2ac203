#include "lesson.cuh"

__global__ void step_from_memory(const float* factor, float* result) {
    __nanosleep(5'000);
    *result = 2 * *factor;
}

__global__ void step_by_value(float factor, float* result) {
    __nanosleep(5'000);
    *result = 2 * factor;
}

int main(int count, char** arguments) {
    constexpr int steps = 1000;
    static float kept[steps];
    float *factor_gpu, *kept_gpu;
    cudaMalloc(&factor_gpu, sizeof(float));
    cudaMalloc(&kept_gpu, sizeof kept);
    // The first launch loads a kernel.
    step_from_memory<<<1, 1>>>(factor_gpu, kept_gpu);
    step_by_value<<<1, 1>>>(0, kept_gpu);
    cudaDeviceSynchronize();

    const auto start = std::chrono::steady_clock::now();
    if (is_wrong(count, arguments)) {
        // show: wrong
        for (int i = 0; i < steps; ++i) {
            float factor = i;
            cudaMemcpy(factor_gpu, &factor, 4, cudaMemcpyHostToDevice);
            step_from_memory<<<1, 1>>>(factor_gpu, kept_gpu);
            cudaMemcpy(kept + i, kept_gpu, 4, cudaMemcpyDeviceToHost);
        }
    } else {
        // show: right
        for (int i = 0; i < steps; ++i) step_by_value<<<1, 1>>>(i, kept_gpu + i);
        cudaMemcpy(kept, kept_gpu, sizeof kept, cudaMemcpyDeviceToHost);
    }
    const long spent = (std::chrono::steady_clock::now() - start).count();
    std::printf("last: %g\nloop_ns: %ld\n", kept[steps - 1], spent);
    return status();
}
