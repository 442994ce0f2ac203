#include "lesson.cuh"

int main(int count, char** arguments) {
    constexpr int n = 1 << 23;
    constexpr size_t size = n * sizeof(float);
    constexpr auto any = cudaMemcpyDefault;
    std::vector<float> data(n, 1);
    float *buffer, *on_gpu;
    cudaMalloc(&on_gpu, size);
    // show: both
    cudaMallocHost(&buffer, size);

    if (is_wrong(count, arguments)) {
        print_time("time", [&] {
            // show: wrong
            buffer = data.data();
            cudaMemcpy(on_gpu, buffer, size, any);
            std::vector<float> result(n);
            cudaMemcpy(result.data(), on_gpu, size, any);
        });
    } else {
        // show: right
        std::fill_n(buffer, n, 1);  // produce the data in it

        print_time("time", [&] {
            // show: right
            cudaMemcpy(on_gpu, buffer, size, any);
            cudaMemcpy(buffer, on_gpu, size, any);
        });
        const auto start = std::chrono::steady_clock::now();
        // show: right
        // Or pin an array that exists:
        cudaHostRegister(data.data(), size, 0);

        std::printf("register_ns: %ld\n", long((std::chrono::steady_clock::now() - start).count()));
        // show: right
        cudaMemcpy(on_gpu, data.data(), size, any);
        cudaHostUnregister(data.data());
    }
    std::printf("array_bytes: %zu\n", size);
    return status();
}
