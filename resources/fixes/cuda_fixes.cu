// The fixes that findings show for C++. Each section runs from its "fix:" comment to the next empty line.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <vector>

__global__ void work(float* data) {
    data[threadIdx.x] += 1;
}

int main() {
    const size_t count = 1 << 20, bytes = count * sizeof(float);
    const int steps = 4;
    std::vector<float> array(count);
    float *device, *buffers[2];
    cudaStream_t stream, streams[2];
    cudaMalloc(&device, bytes);
    cudaStreamCreate(&stream);
    for (int i = 0; i < 2; ++i) cudaMalloc(&buffers[i], bytes), cudaStreamCreate(&streams[i]);

    // fix: pageable-transfer async-but-pageable pinned-unused hidden-staging
    // Allocate the host buffer pinned, once, produce the data in it, and copy from that very pointer. Pin an
    // array that already exists with cudaHostRegister.
    float* host;
    cudaMallocHost(&host, bytes);  // once, outside the loop
    std::fill_n(host, count, 1.0f);
    cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream);

    // fix: host-buffer-race
    // Wait for the copy before you write to its buffer or free it. With two buffers in turn, the wait is
    // short.
    cudaEvent_t copied;
    cudaEventCreateWithFlags(&copied, cudaEventDisableTiming);
    cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream);
    cudaEventRecord(copied, stream);
    cudaEventSynchronize(copied);  // before the next write to host

    // fix: copy-of-mapped
    // Give the kernel the mapped pointer and drop the copy; or, if you mean to copy, drop the Mapped flag.
    float *mapped, *on_gpu;
    cudaHostAlloc(&mapped, bytes, cudaHostAllocMapped);
    cudaHostGetDevicePointer(&on_gpu, mapped, 0);
    work<<<1, 256>>>(on_gpu);
    cudaDeviceSynchronize();  // before the CPU reads it

    // fix: small-transfers
    // Gather the pieces in one buffer, and copy that once.
    for (size_t row = 0; row < count; row += 256) std::copy_n(&array[row], 256, host + row);
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);

    // fix: sync-readback
    // Keep each step's value on the GPU and read them all after the loop. Pass small inputs as kernel
    // arguments.
    for (int step = 0; step < steps; ++step) work<<<1, 1>>>(device + step);
    cudaMemcpy(host, device, steps * sizeof(float), cudaMemcpyDeviceToHost);

    // fix: duplicate-transfer round-trip
    // Upload once, keep the data on the GPU between steps, and download only what the CPU reads.
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    for (int step = 0; step < steps; ++step) work<<<1, 256>>>(device);
    cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost);

    // fix: pin-churn
    // Pin once, before the loop, at the largest size that it needs, and reuse the block.
    float* reused;
    cudaMallocHost(&reused, bytes);
    for (int step = 0; step < steps; ++step) cudaMemcpy(reused, device, bytes, cudaMemcpyDeviceToHost);
    cudaFreeHost(reused);

    // fix: partial-registration pinned-oversize
    // Pin exactly the range that is copied: from its first byte, with its length in bytes, not elements.
    cudaHostRegister(array.data(), array.size() * sizeof(float), cudaHostRegisterDefault);
    cudaMemcpy(device, array.data(), bytes, cudaMemcpyHostToDevice);
    cudaHostUnregister(array.data());

    // fix: no-overlap
    // Alternate between two streams, each with its own buffers, and wait only at the end.
    for (int step = 0; step < steps; ++step) {
        const int turn = step % 2;
        cudaMemcpyAsync(buffers[turn], host, bytes, cudaMemcpyHostToDevice, streams[turn]);
        work<<<1, 256, 0, streams[turn]>>>(buffers[turn]);
    }
    cudaDeviceSynchronize();

    // fix: slow-link
    // Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl
    // --cpunodebind=N --membind=N. This gives the GPU's address, for /sys/bus/pci/devices/ADDRESS/numa_node.
    char address[16];
    cudaDeviceGetPCIBusId(address, sizeof address, 0);

    const cudaError_t status = cudaGetLastError();
    std::puts(cudaGetErrorName(status));
    return status == cudaSuccess ? 0 : 1;
}
