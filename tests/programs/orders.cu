// orders all | stretches | quick: orders its work in every way that CUDA has, or marks stretches of a loop
// for --capture. A mark in a comment names a line that the tests look for.
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

__global__ void spin(long cycles) {
    for (const long start = clock64(); clock64() - start < cycles;) {
    }
}

constexpr size_t size = 1 << 20;
constexpr long a_while = 4'000'000;
char *host, *device;

cudaStream_t new_stream(unsigned flags) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, flags);
    return stream;
}

void through_an_event(cudaStream_t one, cudaStream_t other, cudaEvent_t event) {
    spin<<<1, 1, 0, one>>>(a_while);  // first launch
    cudaEventRecord(event, one);
    cudaStreamWaitEvent(other, event);
    cudaMemcpyAsync(device, host, size, cudaMemcpyHostToDevice, other);
    cudaEventRecord(event, other);
    cudaStreamSynchronize(other);  // waits for a copy
    cudaGetLastError();            // So that the wait is no tail call.
}

void through_the_default_stream() {
    const cudaStream_t before = new_stream(cudaStreamDefault), after = new_stream(cudaStreamDefault);
    spin<<<1, 1, 0, before>>>(a_while);
    spin<<<1, 1, 0, cudaStreamPerThread>>>(a_while);
    cudaMemcpyAsync(device, host, size, cudaMemcpyHostToDevice, cudaStreamLegacy);
    spin<<<1, 1, 0, after>>>(a_while);
    cudaDeviceSynchronize();  // waits for all
    cudaStreamDestroy(before);
}

void through_a_graph(cudaStream_t one, cudaStream_t other, cudaEvent_t event) {
    cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
    cudaEventRecord(event, one);
    cudaStreamWaitEvent(other, event);
    spin<<<1, 1, 0, one>>>(a_while);
    spin<<<1, 1, 0, other>>>(2 * a_while);
    cudaEventRecord(event, other);
    cudaStreamWaitEvent(one, event);
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamEndCapture(one, &graph);
    cudaGraphInstantiate(&executable, graph);
    cudaGraphLaunch(executable, one);
    cudaEventRecord(event, one);
    cudaEventSynchronize(event);  // waits for a graph
    cudaGraphLaunch(executable, one);
    while (cudaStreamQuery(one) == cudaErrorNotReady) {  // polls
    }
}

void allocate_and_copy_rows(cudaStream_t stream) {
    void* rows;
    size_t pitch;
    cudaMallocPitch(&rows, &pitch, 512, 100);                                             // allocates
    cudaMemcpy2DAsync(rows, pitch, host, 4096, 24, 100, cudaMemcpyHostToDevice, stream);  // copies rows
    cudaFree(rows);                                                                       // frees
    cudaMallocAsync(&rows, size, stream);                                                 // borrows
    cudaFreeAsync(rows, stream);                                                          // gives back
}

__attribute__((noinline)) unsigned decode(unsigned state) {
    for (int bit = 0; bit < 40'000'000; ++bit) state = state * 1664525U + (state >> 7U);  // decodes
    return state;
}

void keep_the_gpu_waiting(cudaStream_t stream) {
    for (unsigned frame = 1; frame <= 3; ++frame) {
        *host = static_cast<char>(decode(frame));
        spin<<<1, 1, 0, stream>>>(1);
        std::this_thread::sleep_for(50ms);  // sleeps
        spin<<<1, 1, 0, stream>>>(1);
    }
}

// Each step's copy has its number for a size, and its kernel is still queued as a stretch ends.
void mark_stretches(cudaStream_t stream, int steps, bool (*is_wanted)(int)) {
    for (int step = 1; step <= steps; ++step) {
        if (is_wanted(step) && !is_wanted(step - 1)) cudaProfilerStart(), nvtxRangePushA("wanted");
        spin<<<1, 1, 0, stream>>>(a_while / steps * 10);
        cudaMemcpyAsync(device, host, step, cudaMemcpyHostToDevice, stream);
        if (is_wanted(step) && !is_wanted(step + 1)) nvtxRangePop(), cudaProfilerStop();
        if (step == 20) cudaMallocHost(&host, 2 * size);  // pins between
    }
}

int main(int count, char** arguments) {
    const std::string mode = count > 1 ? arguments[1] : "";
    cudaMallocHost(&host, size);  // pins
    cudaMalloc(&device, size);
    const cudaStream_t one = new_stream(cudaStreamNonBlocking), other = new_stream(cudaStreamNonBlocking);
    cudaEvent_t event;
    cudaEventCreate(&event);
    if (mode == "stretches") {
        mark_stretches(one, 40, [](int step) { return (step >= 10 && step <= 12) || step == 30; });
    } else if (mode == "quick") {
        mark_stretches(one, 1000, [](int step) { return step % 2 == 1; });
    } else {
        through_an_event(one, other, event);
        through_the_default_stream();
        through_a_graph(one, other, event);
        allocate_and_copy_rows(one);
        keep_the_gpu_waiting(one);
    }
    cudaDeviceSynchronize();
    return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
