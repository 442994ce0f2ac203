#include "core/tracer/api_table.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/tracer/driver_parameters.hpp"

namespace pinscope::capture {
namespace {

using trace::CallKind;
using trace::Flavour;

events::BlockPinned read_host_alloc(const void* parameters) {
    const auto& call = as<cuMemHostAlloc_params>(parameters);
    Flavour flavour = Flavour::pinned;
    if ((call.Flags & unsigned{CU_MEMHOSTALLOC_WRITECOMBINED}) != 0) flavour = Flavour::write_combined;
    if ((call.Flags & unsigned{CU_MEMHOSTALLOC_DEVICEMAP}) != 0) flavour = Flavour::mapped;
    return {
        .address = address_of(*call.pp), .bytes = {call.bytesize}, .flavour = flavour, .flags = call.Flags};
}

events::BlockPinned read_alloc_host(const void* parameters) {
    const auto& call = as<cuMemAllocHost_v2_params>(parameters);
    return {.address = address_of(*call.pp), .bytes = {call.bytesize}, .flavour = Flavour::pinned};
}

events::BlockPinned read_host_register(const void* parameters) {
    const auto& call = as<cuMemHostRegister_v2_params>(parameters);
    const bool mapped = (call.Flags & unsigned{CU_MEMHOSTREGISTER_DEVICEMAP}) != 0;
    return {.address = address_of(call.p),
            .bytes = {call.bytesize},
            .flavour = mapped ? Flavour::mapped : Flavour::registered,
            .flags = call.Flags};
}

PinReader pin_reader_for(std::string_view name) {
    if (name == "cuMemHostAlloc") return read_host_alloc;
    if (name == "cuMemAllocHost") return read_alloc_host;
    return name == "cuMemHostRegister" ? read_host_register : nullptr;
}

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

CallKind kind_of(std::string_view name) {
    if (name.starts_with("cuMemcpy")) return name.ends_with("Async") ? CallKind::async_copy : CallKind::copy;
    if (name.starts_with("cuMemset")) return CallKind::memset;
    if (name.ends_with("Synchronize")) return CallKind::wait;
    if (name == "cuStreamQuery" || name == "cuEventQuery") return CallKind::poll;
    if (name == "cuMemFree") return CallKind::free;
    if (name == "cuGraphLaunch") return CallKind::graph_launch;
    if (starts_with_any(name, {"cuLaunchHostFunc", "cuStreamAddCallback"})) return CallKind::host_callback;
    if (name.starts_with("cuLaunch")) return CallKind::launch;
    if (pin_reader_for(name) != nullptr) return CallKind::pin;
    if (name == "cuMemFreeHost" || name == "cuMemHostUnregister") return CallKind::unpin;
    if (starts_with_any(name, {"cuModuleLoad", "cuLibraryLoad", "cuLink", "cuGraphInstantiate", "cuCtxCreate",
                               "cuDevicePrimaryCtxRetain"})) {
        return CallKind::load;
    }
    return CallKind::other;
}

}  // namespace

ApiInfo describe_api(std::string_view callback_name) {
    const std::string_view name = callback_name.substr(0, callback_name.find('_'));
    // The first versions of most copies, from before CUDA 3.2, have 32-bit arguments.
    const bool is_wide = name != callback_name || name == "cuMemcpy" ||
                         starts_with_any(name, {"cuMemcpyAsync", "cuMemcpyPeer", "cuMemcpyBatch",
                                                "cuMemcpy3DPeer", "cuMemcpy3DBatch", "cuGraph"});
    const bool ends_context = starts_with_any(
        name, {"cuCtxDestroy", "cuCtxDetach", "cuDevicePrimaryCtxRelease", "cuDevicePrimaryCtxReset"});
    const bool asks_only =
        contains(name, "Get") && name != "cuMemHostGetDevicePointer" && name != "cuModuleGetFunction";
    return {.name = name,
            .kind = kind_of(name),
            .read_copies = is_wide ? copy_reader_for(name) : nullptr,
            .read_launch = launch_reader_for(name),
            .read_pin = pin_reader_for(name),
            .unloads_code = ends_context || name == "cuModuleUnload" || name == "cuLibraryUnload",
            .ends_context = ends_context,
            .finds_global = callback_name == "cuModuleGetGlobal_v2" || name == "cuLibraryGetGlobal",
            .records_event = name.starts_with("cuEventRecord"),
            .is_per_thread = contains(callback_name, "_pt"),
            .is_chatter = name.empty() || asks_only || name.ends_with("Current") || name.ends_with("Query") ||
                          name.ends_with("Attribute") ||
                          starts_with_any(name, {"cuEventRecord", "cuStreamIsCapturing", "cuStreamWaitEvent",
                                                 "cuOccupancy", "cuThreadExchange", "cuInit"})};
}

}  // namespace pinscope::capture
