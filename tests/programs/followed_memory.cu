// followed_memory MODE: programs that use all their pinned memory, each in a way that is easy to lose
// sight of. It exits with 0 only if every call worked and the right data arrived.
#include <cuda.h>
#include <cuda_runtime.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace {

constexpr size_t size = 8 << 20;
constexpr auto up = cudaMemcpyHostToDevice;
char* device;
cudaStream_t stream;

void require(bool holds, int line) {
    if (holds) return;
    std::fprintf(stderr, "line %d failed\n", line);
    std::exit(1);
}
#define OK(call) require((call) == 0, __LINE__)

__global__ void fill(char* data) {
    data[threadIdx.x] = 1;
}

__global__ void spin(long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) {
    }
}

char first_on_device() {
    char seen = 0;
    OK(cudaStreamSynchronize(stream));
    OK(cudaMemcpy(&seen, device, 1, cudaMemcpyDeviceToHost));
    return seen;
}

/// Two blocks, from two lines, that hold 1 and 2.
struct Blocks {
    Blocks() {
        OK(cudaMallocHost(&first, size));
        OK(cudaMallocHost(&second, size));
        std::memset(first, 1, size);
        std::memset(second, 2, size);
    }
    char* first;
    char* second;
};

cudaGraph_t new_graph() {
    cudaGraph_t graph;
    OK(cudaGraphCreate(&graph, 0));
    return graph;
}

cudaGraphExec_t instantiated(cudaGraph_t graph) {
    cudaGraphExec_t ready;
    OK(cudaGraphInstantiate(&ready, graph, 0));
    return ready;
}

void launch(cudaGraphExec_t ready, int times, char expected) {
    for (int time = 0; time < times; ++time) OK(cudaGraphLaunch(ready, stream));
    OK(first_on_device() - expected);
}

cudaGraphNode_t add_node(cudaGraph_t graph, cudaGraphNodeParams& asked) {
    cudaGraphNode_t node;
#if CUDA_VERSION >= 13000
    OK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &asked));
#else
    OK(cudaGraphAddNode(&node, graph, nullptr, 0, &asked));
#endif
    return node;
}

void describe_upload(cudaGraphNodeParams& asked, char* source) {
    asked.memcpy.copyParams.srcPtr = make_cudaPitchedPtr(source, size, size, 1);
    asked.memcpy.copyParams.dstPtr = make_cudaPitchedPtr(device, size, size, 1);
    asked.memcpy.copyParams.extent = make_cudaExtent(size, 1, 1);
    asked.memcpy.copyParams.kind = up;
}

// Each of these uploads the first block twice, and the second three times.

void set_in_executable() {
    const Blocks blocks;
    const cudaGraph_t graph = new_graph();
    cudaGraphNode_t node;
    OK(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, device, blocks.first, size, up));
    const cudaGraphExec_t changed = instantiated(graph);
    const cudaGraphExec_t kept = instantiated(graph);
    launch(changed, 1, 1);
    OK(cudaGraphExecMemcpyNodeSetParams1D(changed, node, device, blocks.second, size, up));
    launch(changed, 3, 2);
    launch(kept, 1, 1);
}

void set_in_graph() {
    const Blocks blocks;
    const cudaGraph_t graph = new_graph();
    cudaGraphNode_t node;
    OK(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, device, blocks.first, size, up));
    const cudaGraphExec_t before = instantiated(graph);
    OK(cudaGraphMemcpyNodeSetParams1D(node, device, blocks.second, size, up));
    launch(before, 2, 1);
    launch(instantiated(graph), 3, 2);
}

void add_any_node() {
    const Blocks blocks;
    const cudaGraph_t graph = new_graph();
    cudaGraphNodeParams asked = {cudaGraphNodeTypeMemcpy};
    describe_upload(asked, blocks.first);
    const cudaGraphNode_t node = add_node(graph, asked);
    const cudaGraphExec_t ready = instantiated(graph);
    launch(ready, 2, 1);
    describe_upload(asked, blocks.second);
    OK(cudaGraphExecNodeSetParams(ready, node, &asked));
    launch(ready, 3, 2);
}

void update_from_capture() {
    const Blocks blocks;
    const auto captured = [](char* source) {
        cudaGraph_t graph;
        OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        spin<<<1, 1, 0, stream>>>(1);
        OK(cudaMemcpyAsync(device, source, size, up, stream));
        OK(cudaStreamEndCapture(stream, &graph));
        return graph;
    };
    const cudaGraphExec_t ready = instantiated(captured(blocks.first));
    launch(ready, 2, 1);
    cudaGraphExecUpdateResultInfo result;
    OK(cudaGraphExecUpdate(ready, captured(blocks.second), &result));
    launch(ready, 3, 2);
}

// The rest give their blocks to kernels, or get them in other ways.

void set_kernel_arguments() {
    Blocks blocks;
    const cudaGraph_t graph = new_graph();
    void* argument = &blocks.first;
    cudaGraphNodeParams asked = {cudaGraphNodeTypeKernel};
    asked.kernel.func = reinterpret_cast<void*>(fill);
    asked.kernel.gridDim = asked.kernel.blockDim = dim3(1);
    asked.kernel.kernelParams = &argument;
    const cudaGraphNode_t node = add_node(graph, asked);
    const cudaGraphExec_t ready = instantiated(graph);
    launch(ready, 2, 0);
    argument = &blocks.second;
    const cudaKernelNodeParams changed{asked.kernel.func, dim3(1), dim3(1), 0, &argument, nullptr};
    OK(cudaGraphExecKernelNodeSetParams(ready, node, &changed));
    launch(ready, 3, 0);
    OK(*blocks.second - 1);
}

void fill_without_a_copy() {
    const Blocks blocks;
    OK(cudaMemsetAsync(blocks.first, 7, size, stream));
    OK(cuStreamWriteValue32(stream, reinterpret_cast<CUdeviceptr>(blocks.second), 7, 0));
    OK(cudaStreamSynchronize(stream));
    OK(*blocks.first + *blocks.second - 14);
}

void take_from_a_host_pool() {
    cudaMemPoolProps asked{};
    asked.allocType = cudaMemAllocationTypePinned;
    asked.location = {cudaMemLocationTypeHostNuma, 0};
    cudaMemPool_t pool;
    OK(cudaMemPoolCreate(&pool, &asked));
    const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtReadWrite};
    OK(cudaMemPoolSetAccess(pool, &access, 1));
    for (int round = 0; round < 5; ++round) {
        char* block;
        OK(cudaMallocFromPoolAsync(&block, size, pool, stream));
        fill<<<1, 256, 0, stream>>>(block);
        OK(cudaMemcpyAsync(device, block, size, cudaMemcpyDefault, stream));
        OK(cudaFreeAsync(block, stream));
    }
    char* on_device;
    OK(cudaMallocAsync(&on_device, size, stream));
    OK(cudaFreeAsync(on_device, stream));
    OK(first_on_device() - 1);
    OK(cudaMemPoolDestroy(pool));
}

void map_by_hand() {
    for (const auto place : {CU_MEM_LOCATION_TYPE_HOST_NUMA, CU_MEM_LOCATION_TYPE_DEVICE}) {
        CUmemAllocationProp asked{};
        asked.type = CU_MEM_ALLOCATION_TYPE_PINNED;
        asked.location = {place, 0};
        CUmemGenericAllocationHandle handle;
        CUdeviceptr address;
        OK(cuMemCreate(&handle, size, &asked, 0));
        OK(cuMemAddressReserve(&address, size, 0, 0, 0));
        OK(cuMemMap(address, size, 0, handle, 0));
        OK(cuMemRelease(handle));
        // The CPU is given no access, so a tracer that read it would crash.
        const CUmemAccessDesc access{{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
        OK(cuMemSetAccess(address, size, &access, 1));
        fill<<<1, 256, 0, stream>>>(reinterpret_cast<char*>(address));
        OK(cudaMemcpyAsync(device, reinterpret_cast<void*>(address), 4096, cudaMemcpyDefault, stream));
        OK(first_on_device() - 1);
        OK(cuMemUnmap(address, size));
        OK(cuMemAddressFree(address, size));
    }
}

/// The driver gives the freed blocks' addresses to device memory.
void reuse_addresses(const std::function<void()>& end_context) {
    const Blocks blocks;
    OK(cudaMemcpy(device, blocks.first, size, up));
    OK(cudaMemcpyAsync(device, blocks.second, size, up, stream));
    end_context();
    std::vector<char> host(4096);
    for (int round = 0; round < 256; ++round) {
        OK(cudaMalloc(&device, 2 << 20));
        OK(cudaMemcpy(host.data(), device, host.size(), cudaMemcpyDefault));
    }
    OK(cudaDeviceSynchronize());
}

void end_own_context() {
    CUcontext own;
#if CUDA_VERSION >= 13000
    OK(cuCtxCreate(&own, nullptr, 0, 0));
#else
    OK(cuCtxCreate(&own, 0, 0));
#endif
    OK(cudaMalloc(&device, size));
    OK(cudaStreamCreate(&stream));
    reuse_addresses([&] { OK(cuCtxDestroy(own)); });
}

#if CUDA_VERSION >= 13000
void upload_in_a_batch(const void* source, cudaMemcpySrcAccessOrder order) {
    cudaMemcpyAttributes attributes{};
    attributes.srcAccessOrder = order;
    void* to = device;
    size_t bytes = size;
    size_t first = 0;
    OK(cudaMemcpyBatchAsync(&to, &source, &bytes, 1, &attributes, &first, 1, stream));
}

void change_what_a_batch_has_read() {
    const Blocks blocks;
    upload_in_a_batch(blocks.first, cudaMemcpySrcAccessOrderDuringApiCall);
    std::memset(blocks.first, 3, size);
    OK(first_on_device() - 1);
    upload_in_a_batch(blocks.second, cudaMemcpySrcAccessOrderStream);
    OK(first_on_device() - 2);
}

/// Not correct: this one is a race, which only the wait on the batch's own stream shows.
void race_with_a_batch() {
    char* block;
    OK(cudaMallocHost(&block, size));
    std::memset(block, 1, size);
    spin<<<1, 1, 0, stream>>>(100'000'000);
    upload_in_a_batch(block, cudaMemcpySrcAccessOrderStream);
    std::memset(block, 2, size);
    OK(first_on_device() - 2);
}

void upload_rows_in_a_batch() {
    char* block;
    OK(cudaMallocHost(&block, size));
    std::memset(block, 1, size);
    cudaMemcpy3DBatchOp box{};
    box.src.type = box.dst.type = cudaMemcpyOperandTypePointer;
    box.src.op.ptr = {block, 4096, 0};
    box.dst.op.ptr = {device, 0, 0};
    box.extent = make_cudaExtent(1024, size / 4096, 1);
    box.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    spin<<<1, 1, 0, stream>>>(100'000'000);
    OK(cudaMemcpy3DBatchAsync(1, &box, 0, stream));
    block[2048] = 2;  // Between two rows.
    OK(first_on_device() - 1);
}
#endif

/// A kernel changes the source of a queued copy, in stream order. With `races`, the CPU then does so too.
void write_a_queued_source(bool races) {
    char* block;
    OK(cudaMallocHost(&block, size));
    std::memset(block, 0, size);
    for (int round = 0; round < 2; ++round) {
        spin<<<1, 1, 0, stream>>>(100'000'000);
        fill<<<1, 256, 0, stream>>>(block);
        OK(cudaMemcpyAsync(device, block, size, up, stream));
        if (races) block[size - 1] = static_cast<char>(round + 1);
        if (!races) usleep(150'000);
        OK(first_on_device() - 1);
    }
}

__global__ void count_up(char* data) {
    ++*data;
}

/// As each upload is queued, its source still holds the same data. By the time it runs, that has changed.
void upload_what_the_stream_fills() {
    const Blocks blocks;
    spin<<<1, 1, 0, stream>>>(100'000'000);
    for (int round = 0; round < 40; ++round) {
        count_up<<<1, 1, 0, stream>>>(blocks.first);
        OK(cudaMemcpyAsync(device, blocks.first, size, up, stream));
    }
    OK(first_on_device() - 41);
    OK(cudaMemcpy(device, blocks.second, size, up));
}

/// Calls that work, and that the GPU may have nothing to do for.
void copy_nothing_to_the_gpu() {
    const Blocks blocks;
    std::vector<char> from(size), to(size);
    for (const auto kind : {cudaMemcpyHostToHost, cudaMemcpyDefault}) {
        OK(cudaMemcpy(to.data(), from.data(), size, kind));
        OK(cudaMemcpyAsync(to.data(), from.data(), 64, kind, stream));
        OK(cudaMemcpy(to.data(), blocks.first, size, kind));
        OK(cudaMemcpyAsync(blocks.first, blocks.second, size, kind, stream));
    }
    OK(cuMemcpyHtoDAsync(reinterpret_cast<CUdeviceptr>(device), blocks.first, 0, stream));
    OK(cuMemcpyHtoD(reinterpret_cast<CUdeviceptr>(blocks.first), from.data(), 64));
    OK(cudaMemcpyAsync(device, device, 64, cudaMemcpyDeviceToDevice, stream));
    OK(cudaGraphLaunch(instantiated(new_graph()), stream));
    const cudaGraph_t graph = new_graph();
    cudaGraphNode_t node;
    OK(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, device, blocks.first, size, up));
    const cudaGraphExec_t switched_off = instantiated(graph);
    OK(cudaGraphNodeSetEnabled(switched_off, node, 0));
    OK(cudaGraphLaunch(switched_off, stream));
    OK(cudaStreamSynchronize(stream));
}

#if CUDA_VERSION >= 12040
void copy_in_a_conditional_node() {
    char* block;
    OK(cudaMallocHost(&block, size));
    std::memset(block, 1, size);
    const cudaGraph_t graph = new_graph();
    cudaGraphNodeParams asked = {cudaGraphNodeTypeConditional};
    OK(cudaGraphConditionalHandleCreate(&asked.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
    asked.conditional.type = cudaGraphCondTypeIf;
    asked.conditional.size = 1;
    add_node(graph, asked);
    cudaGraphNode_t node;
    OK(cudaGraphAddMemcpyNode1D(&node, asked.conditional.phGraph_out[0], nullptr, 0, device, block, size,
                                up));
    launch(instantiated(graph), 3, 1);
}
#endif

void exit_with_work_in_flight(long long cycles) {
    const Blocks blocks;
    OK(cudaMemcpy(device, blocks.first, size, up));
    spin<<<1, 1, 0, stream>>>(cycles);
    OK(cudaMemcpyAsync(device, blocks.second, size, up, stream));
}

}  // namespace

int main(int count, char** arguments) {
    const std::map<std::string, std::function<void()>> modes{
        {"set-in-executable", set_in_executable},
        {"set-in-graph", set_in_graph},
        {"any-node", add_any_node},
        {"update", update_from_capture},
        {"kernel-node", set_kernel_arguments},
        {"memset", fill_without_a_copy},
        {"pool", take_from_a_host_pool},
        {"mapped-by-hand", map_by_hand},
        {"reset", [] { reuse_addresses([] { OK(cudaDeviceReset()); }); }},
        {"own-context", end_own_context},
#if CUDA_VERSION >= 13000
        {"batch", change_what_a_batch_has_read},
        {"batch-race", race_with_a_batch},
        {"batch-rows", upload_rows_in_a_batch},
#endif
#if CUDA_VERSION >= 12040
        {"conditional", copy_in_a_conditional_node},
#endif
        {"stream-fills", upload_what_the_stream_fills},
        {"kernel-writes", [] { write_a_queued_source(false); }},
        {"both-write", [] { write_a_queued_source(true); }},
        {"no-gpu-work", copy_nothing_to_the_gpu},
        {"short-tail", [] { exit_with_work_in_flight(20'000'000); }},
        {"long-tail", [] { exit_with_work_in_flight(4'000'000'000); }}};
    if (count != 2 || modes.count(arguments[1]) == 0) return 77;
    OK(cudaMalloc(&device, size));
    OK(cudaMemset(device, 0, size));
    OK(cudaStreamCreate(&stream));
    modes.at(arguments[1])();
    OK(cudaGetLastError());
}
