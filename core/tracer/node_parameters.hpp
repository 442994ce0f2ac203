#pragma once

#include <string_view>

#include "core/tracer/driver_parameters.hpp"

// The calls that describe a graph's node of any type, which came with CUDA 12.2.
#if CUDA_VERSION >= 12020
namespace pinscope::capture {

/// Their parameters are all one word wide, and the description is the last of them.
template <std::size_t place>
const CUgraphNodeParams* node_of_type(CUgraphNodeType type, const void* parameters) {
    const CUgraphNodeParams* node = static_cast<const CUgraphNodeParams* const*>(parameters)[place];
    return node != nullptr && node->type == type ? node : nullptr;
}

/// `Reader<place>::read` for the function, or null.
template <template <std::size_t> class Reader>
decltype(&Reader<1>::read) node_reader_for(const ApiName& function) {
    if (function.plain == "cuGraphNodeSetParams") return Reader<1>::read;
    if (function.plain == "cuGraphExecNodeSetParams") return Reader<2>::read;
    if (function.plain != "cuGraphAddNode" || function.version > 2) return nullptr;
    return function.version == 1 ? Reader<4>::read : Reader<5>::read;
}

}  // namespace pinscope::capture
#endif
