#include "lesson.cuh"

int main(int count, char** arguments) {
    constexpr int n = 1 << 22;
    constexpr size_t size = n * sizeof(float);
    std::vector<float> ordinary(n);
    float *on_gpu, *buffer;
    cudaMalloc(&on_gpu, size);
    // show: both
    const auto send = [&](float* batch) {
        std::fill_n(batch, n, 1);
        cudaMemcpy(on_gpu, batch, size, cudaMemcpyDefault);
    };

    print_time("pageable", [&] { send(ordinary.data()); });
    if (is_wrong(count, arguments)) {
        print_time("batch", [&] {
            // show: wrong
            // For each batch:
            cudaMallocHost(&buffer, size);
            send(buffer);
            cudaFreeHost(buffer);
        });
    } else {
        // show: right
        cudaMallocHost(&buffer, size);  // once

        print_time("batch", [&] {
            // show: right
            // For each batch:
            send(buffer);
        });
    }
    std::printf("array_bytes: %zu\n", size);
    return status();
}
