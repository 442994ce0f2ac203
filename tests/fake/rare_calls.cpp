#include "tests/fake/rare_calls.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>

#include "tests/fake/fake.hpp"
#include "tests/fake/ranges.hpp"

namespace {

std::atomic<bool> graphs_copy = false;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* wanted, void** answers,
                                CUdeviceptr pointer) {
    const cuPointerGetAttributes_params parameters{count, wanted, answers, pointer};
    return fake::traced("cuPointerGetAttributes", &parameters, [&] {
        const auto* place = std::bit_cast<const void*>(pointer);
        unsigned type = fake::Ranges::locked().room_at(place) > 0 ? unsigned{CU_MEMORYTYPE_HOST} : 0;
        if (fake::Ranges::on_device().room_at(place) > 0) type = CU_MEMORYTYPE_DEVICE;
        for (unsigned at = 0; at < count; ++at) {
            if (wanted[at] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) *static_cast<unsigned*>(answers[at]) = type;
            if (wanted[at] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) *static_cast<int*>(answers[at]) = 0;
            if (wanted[at] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
                *static_cast<const void**>(answers[at]) = fake::Ranges::on_device().start_of(place);
        }
        return CUDA_SUCCESS;
    });
}

// Only an upload, and it moves no data.
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* box, CUstream stream) {
    const cuMemcpy2DAsync_v2_params parameters{box, stream};
    return fake::traced("cuMemcpy2DAsync_v2", &parameters, [&] {
        fake::queue_copy(stream, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, false, box->WidthInBytes * box->Height,
                         [] {});
        return CUDA_SUCCESS;
    });
}

// It moves no data.
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
    const cuMemcpyDtoDAsync_v2_params parameters{to, from, bytes, stream};
    return fake::traced("cuMemcpyDtoDAsync_v2", &parameters, [&] {
        fake::queue_copy(stream, CUPTI_ACTIVITY_MEMCPY_KIND_DTOD, false, bytes, [] {});
        return CUDA_SUCCESS;
    });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* /*mode*/) {
    return CUDA_SUCCESS;
}

// Every graph is two kernels of a millisecond.
CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream) {
    const cuGraphLaunch_params parameters{graph, stream};
    return fake::traced("cuGraphLaunch", &parameters, [&] {
        if (graphs_copy && fake::has_open_copy()) return CUDA_ERROR_LAUNCH_FAILED;
        for (const char* name : {"first_node", "second_node"})
            fake::queue_kernel(stream, name, 1'000'000, [] {});
        return CUDA_SUCCESS;
    });
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

void fake::reset_device() {
    const CUdevice device = 0;
    traced("cuDevicePrimaryCtxReset_v2", &device, [] {
        end_context();
        for (const auto& [start, end] : Ranges::locked().take_all()) {
            const auto bytes = static_cast<std::size_t>(end - start);
            mprotect(const_cast<char*>(start), bytes, PROT_NONE);
            Ranges::on_device().add(start, bytes);
        }
        return CUDA_SUCCESS;
    });
}

void* fake::allocate_managed(std::size_t bytes) {
    void* memory = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    Ranges::on_device().add(memory, bytes);
    auto address = std::bit_cast<CUdeviceptr>(memory);
    const cuMemAllocManaged_params parameters{&address, bytes, 0};
    traced("cuMemAllocManaged", &parameters, [] { return CUDA_SUCCESS; });
    return memory;
}

void fake::add_copy_node() {
    graphs_copy = true;
    report_copy_node();
}

int fake::objects_alive() {
    return live_objects;
}

void fake::prefetch() {
    traced("cuMemPrefetchAsync_v2", nullptr, [] { return CUDA_SUCCESS; });
}

void fake::upload_through(const char* function, const void* parameters, std::size_t bytes) {
    traced(function, parameters, [&] {
        queue_copy(nullptr, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, true, bytes, [] {});
        return CUDA_SUCCESS;
    });
}
