// awkward_copies CASE: large pageable copies where boost must take care. It prints what the program would
// see.
#include <cuda.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>

constexpr std::size_t size = 8 << 20;
using Array = std::vector<char>;

__device__ char global[size];

/// Until the host sets the flag, or for about a second.
__global__ void await(volatile int* flag) {
    for (const long long start = clock64(); *flag == 0 && clock64() - start < 2'000'000'000;) {
    }
    *flag = *flag + 1;
}

char* on_device(std::size_t bytes = size) {
    char* device = nullptr;
    cudaMalloc(&device, bytes);
    return device;
}

cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
    cudaStream_t stream{};
    cudaStreamCreateWithFlags(&stream, flags);
    return stream;
}

void show_contents(const char* device, char expected, std::size_t bytes = size) {
    Array back(bytes);
    const int result = cudaMemcpy(back.data(), device, bytes, cudaMemcpyDefault);
    std::printf("download %d: %ld of %zu\n", result, std::count(back.begin(), back.end(), expected), bytes);
}

void round_trip(char* device, char value, std::size_t bytes = size) {
    std::printf("upload %d, ", cudaMemcpy(device, Array(bytes, value).data(), bytes, cudaMemcpyDefault));
    show_contents(device, value, bytes);
}

void bad_calls() {
    char* device = on_device();
    char* freed = on_device();
    cudaFree(freed);
    round_trip(device, 1);
    Array host(size + 1, 2);
    for (const int result : {cudaMemcpy(device, host.data(), size + 1, cudaMemcpyHostToDevice),
                             cudaMemcpy(host.data(), device + 1, size, cudaMemcpyDeviceToHost),
                             cudaMemcpy(device, nullptr, size, cudaMemcpyHostToDevice),
                             cudaMemcpy(freed, host.data(), size, cudaMemcpyHostToDevice)})
        std::printf("%d ", result);
    std::thread([&] {
        std::printf("no context %d\n",
                    cuMemcpyHtoD(reinterpret_cast<CUdeviceptr>(device), host.data(), size));
    }).join();
    cudaHostRegister(host.data(), 4096, 0);
    std::printf("past a registration %d\n", cudaMemcpy(device, host.data(), size, cudaMemcpyHostToDevice));
    std::printf("untouched %ld\n", std::count(host.begin(), host.end(), 2));
    show_contents(device, 1);
}

void mapped_by_hand() {
    cudaFree(nullptr);
    CUdeviceptr range = 0;
    cuMemAddressReserve(&range, 4 * size, 0, 0, 0);
    CUmemAllocationProp kind{};
    kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    for (const std::size_t offset : {std::size_t{0}, size}) {
        CUmemGenericAllocationHandle memory{};
        cuMemCreate(&memory, size, &kind, 0);
        cuMemMap(range + offset, size, 0, memory, 0);
    }
    const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    cuMemSetAccess(range, 2 * size, &access, 1);
    round_trip(reinterpret_cast<char*>(range), 1, 2 * size);
    std::printf("into the hole %d\n", cuMemcpyHtoD(range, Array(3 * size, 2).data(), 3 * size));
    show_contents(reinterpret_cast<char*>(range), 1, 2 * size);
}

void symbol() {
    Array back(size);
    std::printf("%d ", cudaMemcpyToSymbol(global, Array(size, 3).data(), size));
    std::printf("%d ", cudaMemcpyFromSymbol(back.data(), global, size));
    std::printf("%ld\n", std::count(back.begin(), back.end(), 3));
}

void capture() {
    char* captured = on_device();
    char* beside = on_device();
    const cudaStream_t stream = new_stream();
    const cudaStream_t other = new_stream();
    Array host(size, 1);
    cudaGraph_t graph{};
    cudaGraphExec_t runnable{};
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    std::printf("%d ", cudaMemcpyAsync(captured, host.data(), size, cudaMemcpyDefault, stream));
    std::printf("%d ", cudaMemcpyAsync(beside, host.data(), size, cudaMemcpyDefault, other));
    std::printf("%d\n", cudaStreamEndCapture(stream, &graph));
    cudaGraphInstantiate(&runnable, graph);
    std::fill(host.begin(), host.end(), 2);
    cudaGraphLaunch(runnable, stream);
    cudaDeviceSynchronize();
    show_contents(captured, 2);
    show_contents(beside, 1);

    const cudaStream_t blocking = new_stream(cudaStreamDefault);
    cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal);
    std::printf("%d ", cudaMemcpy(beside, host.data(), size, cudaMemcpyDefault));
    std::printf("%d\n", cudaStreamEndCapture(blocking, &graph));
}

/// Neither a copy that the driver buffers nor the making of a ring may wait for the kernel.
void busy_gpu() {
    int* flag = nullptr;
    cudaMallocHost(&flag, sizeof(int));
    *flag = 0;
    char* device = on_device(2 * size);
    const cudaStream_t held = new_stream();
    const cudaStream_t other = new_stream();
    const Array host(size, 1);
    await<<<1, 1, 0, held>>>(flag);
    cudaMemcpyAsync(device + size, host.data(), size, cudaMemcpyDefault, other);
    cudaStreamSynchronize(other);
    cudaMemcpyAsync(device, host.data(), 2 << 20, cudaMemcpyDefault, held);
    __atomic_fetch_add(flag, 10, __ATOMIC_SEQ_CST);
    std::printf("still waiting %d\n", *flag >= 10 && cudaDeviceSynchronize() == cudaSuccess && *flag == 11);
}

extern "C" CUresult cuMemcpyHtoD_v2_ptds(CUdeviceptr to, const void* from, std::size_t bytes);

/// Work in one stream writes the source of a blocking upload in another: not its start, which the driver may
/// read early.
void barriers() {
    char* device = on_device();
    const cudaStream_t blocking = new_stream(cudaStreamDefault);
    for (const auto& [writer, upload] :
         {std::pair(blocking, &cuMemcpyHtoD), std::pair(cudaStreamPerThread, &cuMemcpyHtoD),
          std::pair(cudaStreamLegacy, &cuMemcpyHtoD_v2_ptds)}) {
        Array host(size, 1);
        cudaLaunchHostFunc(
            writer,
            [](void* array) {
                usleep(50'000);
                std::fill_n(static_cast<char*>(array) + size / 2, size / 2, 2);
            },
            host.data());
        upload(reinterpret_cast<CUdeviceptr>(device), host.data(), size);
        cudaDeviceSynchronize();
        show_contents(device, 2);
    }
}

void resets() {
    for (char round = 0; round < 3; ++round) {
        round_trip(on_device(), round);
        cudaDeviceReset();
    }
}

void contexts() {
    round_trip(on_device(), 1);
    char* primarys = on_device();
    for (char round = 0; round < 3; ++round) {
        CUcontext own{};
#if CUDA_VERSION >= 13000
        cuCtxCreate(&own, nullptr, 0, 0);
#else
        cuCtxCreate(&own, 0, 0);
#endif
        round_trip(on_device(), round);
        cuCtxDestroy(own);
    }
    round_trip(primarys, 4);
}

void forks() {
    char* device = on_device();
    round_trip(device, 1);
    std::fflush(stdout);
    if (fork() == 0) {
        std::printf("child %d\n",
                    cuMemcpyHtoD(reinterpret_cast<CUdeviceptr>(device), Array(size).data(), size));
        std::fflush(stdout);
        _exit(0);
    }
    wait(nullptr);
    round_trip(device, 2);
}

void exit_from_a_thread() {
    char* device = on_device();
    round_trip(device, 1);
    std::thread([] {
        usleep(20'000);
        std::exit(7);
    }).detach();
    for (const Array host(size);;) cuMemcpyHtoD(reinterpret_cast<CUdeviceptr>(device), host.data(), size);
}

int main(int /*count*/, char** words) {
    const std::map<std::string, void (*)()> cases{
        {"bad_calls", bad_calls}, {"mapped_by_hand", mapped_by_hand},
        {"symbol", symbol},       {"capture", capture},
        {"busy_gpu", busy_gpu},   {"resets", resets},
        {"barriers", barriers},   {"contexts", contexts},
        {"forks", forks},         {"exit", exit_from_a_thread}};
    cases.at(words[1])();
}
