#include "lesson.cuh"

// show: both
__global__ void fill(int* a) {
    a[blockIdx.x] = blockIdx.x;
}

__global__ void earlier_work() {
    for (int nap = 0; nap < 100; ++nap) __nanosleep(1'000'000);
}

int main(int count, char** arguments) {
    int *a, *a_gpu;
    int seen[100];
    // show: both
    cudaHostAlloc(&a, 10 * 10 * sizeof(int), cudaHostAllocMapped);
    cudaHostGetDevicePointer(&a_gpu, a, 0);

    // The first launch loads the kernel, and that may wait for the GPU.
    fill<<<100, 1>>>(a_gpu);
    cudaDeviceSynchronize();
    std::fill_n(a, 100, -1);
    earlier_work<<<1, 1>>>();
    const auto start = std::chrono::steady_clock::now();
    if (is_wrong(count, arguments)) {
        // show: wrong
        fill<<<100, 1>>>(a_gpu);
        std::copy_n(a, 100, seen);
    } else {
        // show: right
        fill<<<100, 1>>>(a_gpu);
        cudaDeviceSynchronize();
        std::copy_n(a, 100, seen);
    }
    const long spent = (std::chrono::steady_clock::now() - start).count();
    int filled = 0;
    for (int i = 0; i < 100; ++i) {
        filled += seen[i] == i;
        std::printf("%2d%c", seen[i], i % 10 == 9 ? '\n' : ' ');
    }
    std::printf("cells: %zu\nfilled: %d\nspent_ns: %ld\n", std::size(seen), filled, spent);
    return status();
}
