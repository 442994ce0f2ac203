#include "lesson.cuh"

constexpr size_t size = 64 << 20;
constexpr auto up = cudaMemcpyHostToDevice;

int main(int count, char** arguments) {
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
        if (wrong) {
            // show: wrong
            cudaMemcpy(on_gpu, array, size, up);  // staged
        } else {
            // show: right
            cudaMemcpy(on_gpu, array, size, up);  // direct
        }
    });
    return status();
}
