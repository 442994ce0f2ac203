#include "core/tracer/copy_parameters.hpp"

#include <map>

#include "core/tracer/batch_parameters.hpp"
#include "core/tracer/node_parameters.hpp"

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

template <class Parameters>
CUstream stream_of(const Parameters& call) {
    if constexpr (requires { call.hStream; }) return call.hStream;
    return nullptr;
}

template <class Parameters, auto source, auto destination, HostEnd host_end>
void read_linear(const void* parameters, Copies& copies) {
    const auto& call = as<Parameters>(parameters);
    copies.push_back({.source = end_of(call.*source),
                      .destination = end_of(call.*destination),
                      .bytes = {call.ByteCount},
                      .host_end = host_end,
                      .stream = stream_of(call)});
}

trace::Address end_of(CUmemorytype type, const void* host, CUdeviceptr device, std::size_t offset) {
    if (type == CU_MEMORYTYPE_ARRAY) return 0;
    return (type == CU_MEMORYTYPE_HOST ? address_of(host) : device) + offset;
}

/// CUDA_MEMCPY2D, CUDA_MEMCPY3D and CUDA_MEMCPY3D_PEER name their fields alike.
template <class Box>
AskedCopy copy_of(const Box& box) {
    std::size_t layers = 1;
    std::size_t source_layer = 0;  // Rows from one layer to the next.
    std::size_t destination_layer = 0;
    std::size_t source_row = box.srcY;
    std::size_t destination_row = box.dstY;
    if constexpr (requires { box.Depth; }) {
        layers = box.Depth;
        source_row += box.srcZ * (source_layer = box.srcHeight);
        destination_row += box.dstZ * (destination_layer = box.dstHeight);
    }
    const Bytes bytes{box.WidthInBytes * box.Height * layers};
    const auto reach = [&](std::size_t pitch, std::size_t layer) {
        if (bytes == 0_B) return bytes;
        return std::max(bytes, Bytes{((layers - 1) * layer + box.Height - 1) * pitch + box.WidthInBytes});
    };
    HostEnd host_end = HostEnd::unknown;
    if (box.srcMemoryType == CU_MEMORYTYPE_HOST) host_end = HostEnd::source;
    if (box.dstMemoryType == CU_MEMORYTYPE_HOST) host_end = HostEnd::destination;
    return {.source = end_of(box.srcMemoryType, box.srcHost, box.srcDevice,
                             source_row * box.srcPitch + box.srcXInBytes),
            .destination = end_of(box.dstMemoryType, box.dstHost, box.dstDevice,
                                  destination_row * box.dstPitch + box.dstXInBytes),
            .bytes = bytes,
            .source_reach = reach(box.srcPitch, source_layer),
            .destination_reach = reach(box.dstPitch, destination_layer),
            .host_end = host_end,
            .shape = trace::CopyShape{{box.WidthInBytes},
                                      box.Height,
                                      layers,
                                      {box.srcMemoryType != CU_MEMORYTYPE_ARRAY ? box.srcPitch : 0},
                                      {box.dstMemoryType != CU_MEMORYTYPE_ARRAY ? box.dstPitch : 0}}};
}

template <class Parameters>
void read_box(const void* parameters, Copies& copies) {
    const auto& call = as<Parameters>(parameters);
    if (call.pCopy != nullptr) copies.emplace_back(copy_of(*call.pCopy)).stream = stream_of(call);
}

void add_graph_copy(const CUDA_MEMCPY3D* box, Copies& copies) {
    if (box != nullptr) copies.emplace_back(copy_of(*box)).is_alone = false;
}

template <class Parameters, auto box>
void read_graph_node(const void* parameters, Copies& copies) {
    add_graph_copy(as<Parameters>(parameters).*box, copies);
}

#if CUDA_VERSION >= 12020
template <std::size_t place>
struct CopyNode {
    static void read(const void* parameters, Copies& copies) {
        if (const auto* node = node_of_type<place>(CU_GRAPH_NODE_TYPE_MEMCPY, parameters))
            add_graph_copy(&node->memcpy.copyParams, copies);
    }
};
#endif

}  // namespace

CopyReader copy_reader_for(const ApiName& function) {
// NOLINTBEGIN(*-macro-parentheses)
#define PINSCOPE_LINEAR(name, version, from, to, end)                                                       \
    {#name, read_linear<name##version##_params, &name##version##_params::from, &name##version##_params::to, \
                        HostEnd::end>}
    // NOLINTEND(*-macro-parentheses)
    static const std::map<std::string_view, CopyReader> readers{
        PINSCOPE_LINEAR(cuMemcpy, , src, dst, unknown),
        PINSCOPE_LINEAR(cuMemcpyAsync, , src, dst, unknown),
        PINSCOPE_LINEAR(cuMemcpyHtoD, _v2, srcHost, dstDevice, source),
        PINSCOPE_LINEAR(cuMemcpyHtoDAsync, _v2, srcHost, dstDevice, source),
        PINSCOPE_LINEAR(cuMemcpyDtoH, _v2, srcDevice, dstHost, destination),
        PINSCOPE_LINEAR(cuMemcpyDtoHAsync, _v2, srcDevice, dstHost, destination),
        PINSCOPE_LINEAR(cuMemcpyDtoD, _v2, srcDevice, dstDevice, neither),
        PINSCOPE_LINEAR(cuMemcpyDtoDAsync, _v2, srcDevice, dstDevice, neither),
        PINSCOPE_LINEAR(cuMemcpyHtoA, _v2, srcHost, dstArray, source),
        PINSCOPE_LINEAR(cuMemcpyHtoAAsync, _v2, srcHost, dstArray, source),
        PINSCOPE_LINEAR(cuMemcpyAtoH, _v2, srcArray, dstHost, destination),
        PINSCOPE_LINEAR(cuMemcpyAtoHAsync, _v2, srcArray, dstHost, destination),
        PINSCOPE_LINEAR(cuMemcpyDtoA, _v2, srcDevice, dstArray, neither),
        PINSCOPE_LINEAR(cuMemcpyAtoD, _v2, srcArray, dstDevice, neither),
        PINSCOPE_LINEAR(cuMemcpyAtoA, _v2, srcArray, dstArray, neither),
        PINSCOPE_LINEAR(cuMemcpyPeer, , srcDevice, dstDevice, neither),
        PINSCOPE_LINEAR(cuMemcpyPeerAsync, , srcDevice, dstDevice, neither),
        {"cuMemcpy2D", read_box<cuMemcpy2D_v2_params>},
        {"cuMemcpy2DAsync", read_box<cuMemcpy2DAsync_v2_params>},
        {"cuMemcpy2DUnaligned", read_box<cuMemcpy2DUnaligned_v2_params>},
        {"cuMemcpy3D", read_box<cuMemcpy3D_v2_params>},
        {"cuMemcpy3DAsync", read_box<cuMemcpy3DAsync_v2_params>},
        {"cuMemcpy3DPeer", read_box<cuMemcpy3DPeer_params>},
        {"cuMemcpy3DPeerAsync", read_box<cuMemcpy3DPeerAsync_params>},
        {"cuGraphAddMemcpyNode",
         read_graph_node<cuGraphAddMemcpyNode_params, &cuGraphAddMemcpyNode_params::copyParams>},
        {"cuGraphMemcpyNodeSetParams",
         read_graph_node<cuGraphMemcpyNodeSetParams_params, &cuGraphMemcpyNodeSetParams_params::nodeParams>},
        {"cuGraphExecMemcpyNodeSetParams",
         read_graph_node<cuGraphExecMemcpyNodeSetParams_params,
                         &cuGraphExecMemcpyNodeSetParams_params::copyParams>},
    };
    // A later version may lay its arguments out in another way.
    if (function.version > 2) return nullptr;
    if (const auto found = readers.find(function.plain); found != readers.end()) return found->second;
#if CUDA_VERSION >= 12020
    if (const CopyReader reader = node_reader_for<CopyNode>(function)) return reader;
#endif
    return batch_reader_for(function);
}

}  // namespace pinscope::capture
