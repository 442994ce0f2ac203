#include "core/tracer/launch_arguments.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "core/base/shared_library.hpp"
#include "core/tracer/node_parameters.hpp"

namespace pinscope::capture {
namespace {

using Memory = std::span<const std::byte>;
using ParameterQuery = CUresult(void* handle, std::size_t index, std::size_t* offset, std::size_t* size);

/// A launch may name a CUfunction or a CUkernel, and each has its own query.
const std::array<ParameterQuery*, 2>& parameter_queries() {
    static const auto queries = [] {
        const SharedLibrary driver("libcuda.so.1");
        return std::array{driver.find<ParameterQuery>("cuFuncGetParamInfo"),
                          driver.find<ParameterQuery>("cuKernelGetParamInfo")};
    }();
    return queries;
}

Memory packed_arguments(void** extra) {
    const void* buffer = nullptr;
    const std::size_t* size = nullptr;
    for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = extra[1];
        if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE) size = static_cast<const std::size_t*>(extra[1]);
    }
    return buffer != nullptr && size != nullptr ? Memory(static_cast<const std::byte*>(buffer), *size)
                                                : Memory();
}

void scan_words(Memory memory, const BlockRegistry& blocks, std::vector<events::HostPointer>& found) {
    trace::Address word = 0;
    const auto route =
        memory.size() == sizeof word ? trace::PointerRoute::argument : trace::PointerRoute::inside_struct;
    // A framework passes kilobytes of sizes and strides to a launch.
    const auto [lowest, highest] = blocks.bounds();
    for (; memory.size() >= sizeof word; memory = memory.subspan(sizeof word)) {
        std::memcpy(&word, memory.data(), sizeof word);
        if (word - lowest >= highest - lowest) continue;
        const std::uint32_t block = blocks.overlapping(word);
        if (block != 0 && std::ranges::find(found, block, &events::HostPointer::block) == found.end()) {
            found.push_back({.block = block, .address = word, .route = route});
        }
    }
}

/// Only the versions that have `kern` allow `func` to be null.
AskedLaunch launch_of(const auto* node) {
    if (node == nullptr) return {};
    return {.function = node->func != nullptr ? node->func : reinterpret_cast<CUfunction>(node->kern),
            .arguments = node->kernelParams,
            .extra = node->extra};
}

template <class Parameters>
AskedLaunch read_kernel_node(const void* parameters) {
    return launch_of(as<Parameters>(parameters).nodeParams);
}

#if CUDA_VERSION >= 12020
template <std::size_t place>
struct KernelNode {
    static AskedLaunch read(const void* parameters) {
        const auto* node = node_of_type<place>(CU_GRAPH_NODE_TYPE_KERNEL, parameters);
        return launch_of(node != nullptr ? &node->kernel : nullptr);
    }
};

template <std::size_t place>
struct MemsetNode {
    static trace::Address read(const void* parameters) {
        const auto* node = node_of_type<place>(CU_GRAPH_NODE_TYPE_MEMSET, parameters);
        return node != nullptr ? node->memset.dst : 0;
    }
};
#endif

template <class Parameters, auto field>
trace::Address read_memset_node(const void* parameters) {
    return (as<Parameters>(parameters).*field)->dst;
}

}  // namespace

TargetReader target_reader_for(const ApiName& name) {
    const std::string_view function = name.plain;
    if (function.starts_with("cuMemset"))
        return [](const void* parameters) { return as<trace::Address>(parameters); };
    if (function.starts_with("cuStreamWriteValue") || function.starts_with("cuStreamWaitValue"))
        return [](const void* parameters) -> trace::Address {
            return as<cuStreamWriteValue32_v2_params>(parameters).addr;
        };
    if (function == "cuTexObjectCreate") {
        return [](const void* parameters) -> trace::Address {
            // A linear and a pitched resource begin alike.
            const CUDA_RESOURCE_DESC& resource = *as<cuTexObjectCreate_params>(parameters).pResDesc;
            return resource.resType >= CU_RESOURCE_TYPE_LINEAR ? resource.res.linear.devPtr : 0;
        };
    }
    if (function == "cuGraphAddMemsetNode")
        return read_memset_node<cuGraphAddMemsetNode_params, &cuGraphAddMemsetNode_params::memsetParams>;
    if (function == "cuGraphMemsetNodeSetParams")
        return read_memset_node<cuGraphMemsetNodeSetParams_params,
                                &cuGraphMemsetNodeSetParams_params::nodeParams>;
    if (function == "cuGraphExecMemsetNodeSetParams")
        return read_memset_node<cuGraphExecMemsetNodeSetParams_params,
                                &cuGraphExecMemsetNodeSetParams_params::memsetParams>;
#if CUDA_VERSION >= 12020
    return node_reader_for<MemsetNode>(name);
#else
    return nullptr;
#endif
}

LaunchReader launch_reader_for(const ApiName& name) {
    const std::string_view function = name.plain;
    if (function == "cuLaunchKernel") {
        return [](const void* parameters) {
            const auto& call = as<cuLaunchKernel_params>(parameters);
            return AskedLaunch{call.f, call.kernelParams, call.extra, call.hStream};
        };
    }
    if (function == "cuLaunchKernelEx") {
        return [](const void* parameters) {
            const auto& call = as<cuLaunchKernelEx_params>(parameters);
            return AskedLaunch{call.f, call.kernelParams, call.extra, call.config->hStream};
        };
    }
    if (function == "cuLaunchCooperativeKernel") {
        return [](const void* parameters) {
            const auto& call = as<cuLaunchCooperativeKernel_params>(parameters);
            return AskedLaunch{.function = call.f, .arguments = call.kernelParams, .stream = call.hStream};
        };
    }
    if (function == "cuGraphAddKernelNode") return read_kernel_node<cuGraphAddKernelNode_v2_params>;
    if (function == "cuGraphKernelNodeSetParams")
        return read_kernel_node<cuGraphKernelNodeSetParams_v2_params>;
    if (function == "cuGraphExecKernelNodeSetParams")
        return read_kernel_node<cuGraphExecKernelNodeSetParams_v2_params>;
#if CUDA_VERSION >= 12020
    return node_reader_for<KernelNode>(name);
#else
    return nullptr;
#endif
}

bool ArgumentScanner::is_supported() {
    return parameter_queries().front() != nullptr;
}

ArgumentScanner::Layout ArgumentScanner::layout_of(CUfunction function) {
    Layout layout;
    for (ParameterQuery* query : parameter_queries()) {
        if (query == nullptr) continue;
        std::size_t offset = 0;
        std::size_t size = 0;
        CUresult result = CUDA_SUCCESS;
        while ((result = query(function, layout.size(), &offset, &size)) == CUDA_SUCCESS)
            layout.push_back({static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(size)});
        // This is how the right query says "no more parameters"; the wrong one refuses the handle.
        if (result == CUDA_ERROR_INVALID_VALUE || !layout.empty()) break;
    }
    return layout;
}

bool ArgumentScanner::scan(const AskedLaunch& launch, const BlockRegistry* blocks,
                           std::vector<events::HostPointer>& found) {
    if (launch.function == nullptr) return false;
    if (const std::uint64_t current = generation; std::exchange(seen_generation_, current) != current) {
        kernels_.clear();
        std::ranges::fill(recent_, Recent());
    }
    const Recent& recent = recent_for(launch.function);
    if (recent.function != launch.function || launch.arguments == nullptr)
        return scan_slowly(launch, blocks, found);
    for (std::size_t at = 0; blocks != nullptr && at < recent.count; ++at)
        scan_words({static_cast<const std::byte*>(launch.arguments[at]), recent.sizes.at(at)}, *blocks,
                   found);
    return false;
}

bool ArgumentScanner::scan_slowly(const AskedLaunch& launch, const BlockRegistry* blocks,
                                  std::vector<events::HostPointer>& found) {
    const auto [kernel, is_new] = kernels_.try_emplace(launch.function);
    if (blocks == nullptr || blocks->is_empty()) return is_new;
    if (!kernel->second) kernel->second = layout_of(launch.function);
    const Layout& layout = *kernel->second;
    // All of a kernel's parameters fit in 32 KiB.
    if (Recent& recent = recent_for(launch.function); layout.size() <= recent.sizes.size()) {
        recent = {launch.function, static_cast<std::uint8_t>(layout.size())};
        std::ranges::transform(layout, recent.sizes.begin(),
                               [](const Parameter& it) { return static_cast<std::uint16_t>(it.size); });
    }
    if (launch.arguments != nullptr) {
        void** argument = launch.arguments;
        for (const Parameter& parameter : layout) {
            scan_words({static_cast<const std::byte*>(*argument++), parameter.size}, *blocks, found);
        }
    } else if (launch.extra != nullptr) {
        const Memory packed = packed_arguments(launch.extra);
        if (layout.empty()) scan_words(packed, *blocks, found);
        for (const auto& [offset, size] : layout) {
            if (offset + size <= packed.size()) scan_words(packed.subspan(offset, size), *blocks, found);
        }
    }
    return is_new;
}

}  // namespace pinscope::capture
