#pragma once

#include "core/io/native/events.hpp"
#include "core/tracer/driver_parameters.hpp"

namespace pinscope::capture {

/// After a call that worked. Memory from cuMemCreate goes by its handle.
using DeviceMemoryReader = events::DeviceMemory (*)(const void* parameters);

struct DeviceMemoryCall {
    trace::CallKind kind = trace::CallKind::other;
    DeviceMemoryReader read = nullptr;
};

inline DeviceMemoryCall device_memory_call(const ApiName& function) {
    using trace::CallKind;
    const std::string_view name = function.plain;
    // The first versions, from before CUDA 3.2, have 32-bit arguments.
    const bool is_wide = function.version == 2;
    if ((name == "cuMemAlloc" && is_wide) || name == "cuMemAllocAsync" || name == "cuMemAllocFromPoolAsync" ||
        name == "cuMemAllocManaged" || name == "cuMemCreate") {
        return {CallKind::device_alloc, [](const void* parameters) {
                    // They all begin alike.
                    const auto& call = as<cuMemAlloc_v2_params>(parameters);
                    return events::DeviceMemory{*call.dptr, {call.bytesize}};
                }};
    }
    if (name == "cuMemAllocPitch" && is_wide) {
        return {CallKind::device_alloc, [](const void* parameters) {
                    const auto& call = as<cuMemAllocPitch_v2_params>(parameters);
                    return events::DeviceMemory{*call.dptr, {*call.pPitch * call.Height}};
                }};
    }
    if ((name == "cuMemFree" && is_wide) || name == "cuMemFreeAsync" || name == "cuMemRelease") {
        return {name == "cuMemFree" ? CallKind::free : CallKind::async_free,
                [](const void* parameters) { return events::DeviceMemory{as<trace::Address>(parameters)}; }};
    }
    return {};
}

}  // namespace pinscope::capture
