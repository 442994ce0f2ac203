// Copies within the GPU, idles, and then uploads a graph of such copies, in each way that does so.
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace {

constexpr int nodes = 4;
char* device = nullptr;
cudaStream_t stream = nullptr;

void check(cudaError_t result) {
    if (result == cudaSuccess) return;
    std::fprintf(stderr, "%s\n", cudaGetErrorName(result));
    std::exit(1);
}

cudaGraph_t chain_of_copies(int offset) {
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int node = 1; node <= nodes; ++node)
        check(cudaMemcpyAsync(device + offset + 256 * node, device, 4, cudaMemcpyDeviceToDevice, stream));
    check(cudaStreamEndCapture(stream, &graph));
    return graph;
}

cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags = 0) {
    cudaGraphExec_t executable = nullptr;
    cudaGraphInstantiateParams parameters{};
    parameters.flags = flags;
    parameters.uploadStream = stream;
    check(cudaGraphInstantiateWithParams(&executable, graph, &parameters));
    return executable;
}

void copy() {
    check(cudaMemcpyAsync(device + 128, device, 32, cudaMemcpyDeviceToDevice, stream));
}

void idle(int milliseconds) {
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

void launch(cudaGraphExec_t executable) {
    check(cudaGraphLaunch(executable, stream));
    check(cudaStreamSynchronize(stream));
}

// Five copies, and five launches.
void upload_in_each_way(int milliseconds) {
    const cudaGraph_t graph = chain_of_copies(0);
    const cudaGraph_t other = chain_of_copies(4096);
    const cudaGraphExec_t launched = instantiate(graph);
    copy(), idle(milliseconds);
    launch(launched);

    cudaGraphExecUpdateResultInfo update{};
    copy(), idle(milliseconds);
    check(cudaGraphExecUpdate(launched, other, &update));
    launch(launched);

    const cudaGraphExec_t uploaded = instantiate(graph);
    copy(), idle(milliseconds);
    check(cudaGraphUpload(uploaded, stream));
    launch(uploaded);

    copy(), idle(milliseconds);
    launch(instantiate(graph));

    copy(), idle(milliseconds);
    launch(instantiate(graph, cudaGraphInstantiateFlagUpload));
}

void launch_during_a_capture() {
    const cudaGraphExec_t executable = instantiate(chain_of_copies(0));
    cudaStream_t captured = nullptr;
    cudaGraph_t empty = nullptr;
    check(cudaStreamCreateWithFlags(&captured, cudaStreamNonBlocking));
    check(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
    copy();
    check(cudaGraphLaunch(executable, stream));
    check(cudaStreamEndCapture(captured, &empty));
}

}  // namespace

int main() {
    check(cudaMalloc(&device, 8192));
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check(cudaProfilerStart());
    launch_during_a_capture();
    upload_in_each_way(20);
    upload_in_each_way(250);  // Long enough for a flush.

    const cudaGraphExec_t between = instantiate(chain_of_copies(0));
    const cudaGraphExec_t last = instantiate(chain_of_copies(0));
    copy();
    check(cudaProfilerStop());
    idle(250);
    launch(between);
    check(cudaProfilerStart());
    launch(last);
}
