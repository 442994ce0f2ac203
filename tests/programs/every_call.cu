// Makes one of every kind of transfer that one GPU can show. A comment says what its line must be recorded
// as.
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <cstdio>
#include <vector>

__device__ int table[64];
__device__ int* stored;

__global__ void through_global() {
    stored[0] = 7;
}

__global__ void through_argument(int* out) {
    out[0] = 9;
}

int main() {
    constexpr size_t size = 1 << 20;
    std::vector<char> plain(size);
    std::vector<char> existing(size);
    char *device, *pinned, *combined;
    int* mapped;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMalloc(&device, 2 * size);
    cudaMallocHost(&pinned, size);
    cudaHostAlloc(&combined, size, cudaHostAllocWriteCombined);
    cudaHostAlloc(&mapped, size, cudaHostAllocMapped);
    cudaHostRegister(existing.data(), size, cudaHostRegisterDefault);
    const auto up = cudaMemcpyHostToDevice;

    nvtxRangePushA("copies");
    cudaMemcpy(device, plain.data(), size, up);                         // h2d pageable 1 1048576
    cudaMemcpy(plain.data(), device, size, cudaMemcpyDefault);          // d2h pageable 1 1048576
    cudaMemcpyAsync(device, pinned + 64, 4096, up, stream);             // h2d pinned 1 4096
    cudaMemcpy(device, combined, size, up);                             // h2d write-combined 1 1048576
    cudaMemcpy(device, existing.data(), size, up);                      // h2d registered 1 1048576
    cudaMemcpy(device + size, device, size, cudaMemcpyDeviceToDevice);  // d2d none 1 1048576
    cudaMemcpy2D(device, 512, pinned, 1024, 256, 16, up);               // h2d pinned 1 4096
    cudaMemcpyToSymbol(table, plain.data(), 256);                       // h2d pageable 1 256
    cudaMemcpyFromSymbol(pinned, table, 256);                           // d2h pinned 1 256
    cudaMemcpy3DParms box{};
    box.srcPtr = make_cudaPitchedPtr(pinned, 64, 64, 8);
    box.dstPtr = make_cudaPitchedPtr(device, 64, 64, 8);
    box.extent = make_cudaExtent(32, 8, 4);
    box.kind = up;
    cudaMemcpy3D(&box);  // h2d pinned 1 1024
    nvtxRangePop();

    void* to[]{device, device + 8192, device + 65536};
    const void* from[]{pinned, pinned + 16384, pinned + 131072};
    size_t sizes[]{1024, 2048, 4096};
    cudaMemcpyAttributes order{cudaMemcpySrcAccessOrderStream};
    size_t first = 0;
#if CUDART_VERSION >= 13000
    cudaMemcpyBatchAsync(to, from, sizes, 3, &order, &first, 1, stream);  // h2d pinned 1 7168
#endif

    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMemcpyAsync(device, existing.data(), 8192, up, stream);  // h2d registered 3 24576
    through_argument<<<1, 1, 0, stream>>>(mapped + 1);           // unknown argument 3
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&ready, graph, 0);
    for (int launch = 0; launch < 3; ++launch) cudaGraphLaunch(ready, stream);

    cudaMemcpyToSymbol(stored, &mapped, sizeof mapped);  // h2d pageable 1 8
    through_global<<<1, 1, 0, stream>>>();               // unknown module-global 1
    cudaMemsetAsync(device, 0, size, stream);
    cudaLaunchHostFunc(stream, [](void*) {}, nullptr);
    cudaStreamSynchronize(stream);
    void* too_much;
    cudaMalloc(&too_much, size << 30);
    cudaFreeHost(combined);
    std::printf("%d %d\n", mapped[0], mapped[1]);
}
