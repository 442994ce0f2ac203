#include "lesson.cuh"

int main(int count, char** arguments) {
    constexpr size_t size = 64 << 20;
    const bool wrong = is_wrong(count, arguments);
    void *array, *on_gpu;
    cudaMalloc(&on_gpu, size);
    if (wrong) {
        // show: wrong
        array = malloc(size);
    } else {
        // show: right
        cudaMallocHost(&array, size);
    }
    std::memset(array, 1, size);
    print_time("upload", [&] {
        // show: both
        cudaMemcpy(on_gpu, array, size, cudaMemcpyHostToDevice);
    });
    return status();
}
