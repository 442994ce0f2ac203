// source: https://github.com/inducer/pycuda/issues/46
// expect: partial-registration
// allow: pinned-unused, pinned-oversize, pageable-transfer, async-but-pageable
// Register an existing sample array and upload it. The driver is expected to
// refuse the copy; the program reports either outcome and exits with 0.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    std::exit(1);
}

int main() {
    const size_t count = 1 << 22, bytes = count * sizeof(double);
    auto* samples = static_cast<double*>(std::aligned_alloc(4096, bytes));
    if (!samples) return 1;
    for (size_t i = 0; i < count; ++i) samples[i] = double(i);

    double* device;
    cudaStream_t stream;
    check(cudaMalloc(&device, bytes));
    check(cudaStreamCreate(&stream));

    // The length is in elements, so only the first eighth is registered.
    check(cudaHostRegister(samples, count, cudaHostRegisterDefault));
    cudaError_t status = cudaMemcpyAsync(device, samples, bytes, cudaMemcpyHostToDevice,
                                         stream);  // GUILTY partial-registration
    cudaGetLastError();
    check(cudaStreamSynchronize(stream));
    std::printf("upload: %s\n", cudaGetErrorName(status));

    check(cudaHostUnregister(samples));
    check(cudaStreamDestroy(stream));
    check(cudaFree(device));
    std::free(samples);
}
