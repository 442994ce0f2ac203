#include "core/capture/copy_parameters.hpp"

#include <map>

#include "core/capture/driver_parameters.hpp"

namespace pinscope::capture {
namespace {

using Copies = std::vector<AskedCopy>;

trace::Address end_of(CUdeviceptr pointer) {
    return pointer;
}
trace::Address end_of(const void* pointer) {
    return address_of(pointer);
}
trace::Address end_of(CUarray /*array*/) {
    return 0;
}

template <class Parameters, auto source, auto destination>
void read_linear(const void* parameters, Copies& copies) {
    const auto& call = as<Parameters>(parameters);
    copies.push_back({.source = end_of(call.*source),
                      .destination = end_of(call.*destination),
                      .bytes = {call.ByteCount}});
}

trace::Address end_of(CUmemorytype type, const void* host, CUdeviceptr device, std::size_t offset) {
    if (type == CU_MEMORYTYPE_ARRAY) return 0;
    return (type == CU_MEMORYTYPE_HOST ? address_of(host) : device) + offset;
}

/// CUDA_MEMCPY2D, CUDA_MEMCPY3D and CUDA_MEMCPY3D_PEER name their fields alike.
template <class Parameters>
void read_box(const void* parameters, Copies& copies) {
    const auto* box = as<Parameters>(parameters).pCopy;
    if (box == nullptr) return;
    std::size_t rows = box->Height;
    std::size_t source_row = box->srcY;
    std::size_t destination_row = box->dstY;
    if constexpr (requires { box->Depth; }) {
        rows *= box->Depth;
        source_row += box->srcZ * box->srcHeight;
        destination_row += box->dstZ * box->dstHeight;
    }
    copies.push_back({.source = end_of(box->srcMemoryType, box->srcHost, box->srcDevice,
                                       (source_row * box->srcPitch) + box->srcXInBytes),
                      .destination = end_of(box->dstMemoryType, box->dstHost, box->dstDevice,
                                            (destination_row * box->dstPitch) + box->dstXInBytes),
                      .bytes = {box->WidthInBytes * rows},
                      .is_contiguous = rows == 1});
}

/// How every version of cuMemcpyBatchAsync begins. Toolkits before 12.8 do not declare it.
struct BatchParameters {
    const CUdeviceptr* destinations;
    const CUdeviceptr* sources;
    const std::size_t* sizes;
    std::size_t count;
};

void read_batch(const void* parameters, Copies& copies) {
    const auto& batch = as<BatchParameters>(parameters);
    if (batch.destinations == nullptr || batch.sources == nullptr || batch.sizes == nullptr) return;
    for (std::size_t at = 0; at < batch.count; ++at) {
        copies.push_back(
            {.source = batch.sources[at], .destination = batch.destinations[at], .bytes = {batch.sizes[at]}});
    }
}

}  // namespace

CopyReader copy_reader_for(std::string_view function) {
#define PINSCOPE_LINEAR(type, source, destination) \
    read_linear<type, &type::source, &type::destination>  // NOLINT
    // An Async call's arguments are those of its blocking twin, followed by the stream.
    static const std::map<std::string_view, CopyReader> readers{
        {"cuMemcpy", PINSCOPE_LINEAR(cuMemcpy_params, src, dst)},
        {"cuMemcpyHtoD", PINSCOPE_LINEAR(cuMemcpyHtoD_v2_params, srcHost, dstDevice)},
        {"cuMemcpyDtoH", PINSCOPE_LINEAR(cuMemcpyDtoH_v2_params, srcDevice, dstHost)},
        {"cuMemcpyDtoD", PINSCOPE_LINEAR(cuMemcpyDtoD_v2_params, srcDevice, dstDevice)},
        {"cuMemcpyHtoA", PINSCOPE_LINEAR(cuMemcpyHtoA_v2_params, srcHost, dstArray)},
        {"cuMemcpyAtoH", PINSCOPE_LINEAR(cuMemcpyAtoH_v2_params, srcArray, dstHost)},
        {"cuMemcpyDtoA", PINSCOPE_LINEAR(cuMemcpyDtoA_v2_params, srcDevice, dstArray)},
        {"cuMemcpyAtoD", PINSCOPE_LINEAR(cuMemcpyAtoD_v2_params, srcArray, dstDevice)},
        {"cuMemcpyAtoA", PINSCOPE_LINEAR(cuMemcpyAtoA_v2_params, srcArray, dstArray)},
        {"cuMemcpyPeer", PINSCOPE_LINEAR(cuMemcpyPeer_params, srcDevice, dstDevice)},
        {"cuMemcpy2D", read_box<cuMemcpy2D_v2_params>},
        {"cuMemcpy2DUnaligned", read_box<cuMemcpy2D_v2_params>},
        {"cuMemcpy3D", read_box<cuMemcpy3D_v2_params>},
        {"cuMemcpy3DPeer", read_box<cuMemcpy3DPeer_params>},
        {"cuMemcpyBatch", read_batch},
    };
    if (function.ends_with("Async")) function.remove_suffix(std::string_view("Async").size());
    const auto found = readers.find(function);
    return found != readers.end() ? found->second : nullptr;
}

}  // namespace pinscope::capture
