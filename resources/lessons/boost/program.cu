#include "lesson.cuh"

// Both runs are the same program. The lesson starts the second with pinscope boost.
int main() {
    constexpr size_t size = 256 << 20;
    void* weights_gpu;
    cudaMalloc(&weights_gpu, size);

    // show: both
    std::vector<char> weights(size, 7);  // pageable
    auto upload = [&] { cudaMemcpy(weights_gpu, weights.data(), size, cudaMemcpyDefault); };
    print_time("upload", upload);

    return status();
}
