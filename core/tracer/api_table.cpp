#include "core/tracer/api_table.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/tracer/driver_parameters.hpp"

namespace pinscope::capture {
namespace {

using trace::CallKind;

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

CallKind kind_of(std::string_view name) {
    if (name.starts_with("cuMemcpy")) return name.ends_with("Async") ? CallKind::async_copy : CallKind::copy;
    if (name.starts_with("cuMemset")) return CallKind::memset;
    if (name.ends_with("Synchronize")) return CallKind::wait;
    if (name == "cuStreamQuery" || name == "cuEventQuery") return CallKind::poll;
    if (name.starts_with("cuEventRecord")) return CallKind::event_record;
    if (name == "cuStreamWaitEvent") return CallKind::stream_wait;
    if (name == "cuGraphLaunch") return CallKind::graph_launch;
    if (starts_with_any(name, {"cuLaunchHostFunc", "cuStreamAddCallback"})) return CallKind::host_callback;
    if (name.starts_with("cuLaunch")) return CallKind::launch;
    if (name == "cuMemHostAlloc" || name == "cuMemAllocHost" || name == "cuMemHostRegister")
        return CallKind::pin;
    if (name == "cuMemFreeHost" || name == "cuMemHostUnregister") return CallKind::unpin;
    if (starts_with_any(name, {"cuModuleLoad", "cuLibraryLoad", "cuLink", "cuGraphInstantiate", "cuCtxCreate",
                               "cuDevicePrimaryCtxRetain"})) {
        return CallKind::load;
    }
    return CallKind::other;
}

StackNeed stack_need_of(const ApiInfo& api) {
    switch (api.kind) {
        using enum CallKind;
        case copy:
        case async_copy:
        case pin:
        case unpin:
        case graph_launch:
        case free: return StackNeed::whole;
        // A pool's calls may be as many as the launches.
        case device_alloc:
        case async_free: return api.name.ends_with("Async") ? StackNeed::sampled : StackNeed::whole;
        case launch:
        case wait:
        case poll: return StackNeed::sampled;
        default: return StackNeed::none;
    }
}

std::optional<trace::Note> note_on(const ApiInfo& api) {
    const std::string name(api.name);
    if ((api.copies() && api.read_copies == nullptr) ||
        (api.kind == CallKind::launch && api.read_launch == nullptr)) {
        return trace::Note{
            "arguments-unknown",
            "The program calls " + name +
                ", whose arguments pinscope cannot read, so the memory that it uses is not known.",
            trace::NoteKind::use_unknown};
    }
    if (name.starts_with("cuMem") && contains(name, "Prefetch")) {
        return trace::Note{
            "managed-prefetch",
            "Incomplete: the program prefetches managed memory, and those transfers are not recorded.",
            trace::NoteKind::work_missing};
    }
    if (name == "cuMemAllocManaged")
        return trace::Note{"managed-memory",
                           "The program uses managed memory, and the moves of its pages are not recorded."};
    return std::nullopt;
}

}  // namespace

ApiInfo describe_api(std::string_view callback_name) {
    const std::string_view name = callback_name.substr(0, callback_name.find('_'));
    const auto suffix = callback_name.find("_v");
    const ApiName function{name,
                           suffix != std::string_view::npos ? std::atoi(&callback_name[suffix + 2]) : 1};
    // The first versions of most copies, from before CUDA 3.2, have 32-bit arguments.
    const bool is_wide = name != callback_name || name == "cuMemcpy" || contains(name, "WithAttributes") ||
                         starts_with_any(name, {"cuMemcpyAsync", "cuMemcpyPeer", "cuMemcpyBatch",
                                                "cuMemcpy3DPeer", "cuMemcpy3DBatch", "cuGraph"});
    const bool ends_context = starts_with_any(
        name, {"cuCtxDestroy", "cuCtxDetach", "cuDevicePrimaryCtxRelease", "cuDevicePrimaryCtxReset"});
    const bool asks_only = contains(name, "Get") && name != "cuModuleGetFunction";
    const DeviceMemoryCall memory = device_memory_call(function);
    ApiInfo api{
        .symbol = callback_name,
        .name = name,
        .kind = memory.read != nullptr ? memory.kind : kind_of(name),
        .read_copies = is_wide ? copy_reader_for(function) : nullptr,
        .read_launch = launch_reader_for(function),
        .read_target = target_reader_for(function),
        .read_device_memory = memory.read,
        .target = target_form_of(name, function.version),
        .stream_change = stream_change_of(name),
        .memory_change = memory_change_of(name),
        .graph_change = graph_change_of(name),
        .uploads_graph =
            name == "cuGraphLaunch" || name == "cuGraphUpload" || name == "cuGraphInstantiateWithParams",
        .unloads_code = ends_context || name == "cuModuleUnload" || name == "cuLibraryUnload",
        .ends_context = ends_context,
        .finds_global = callback_name == "cuModuleGetGlobal_v2" || name == "cuLibraryGetGlobal",
        .asks_about_pointer = name == "cuPointerGetAttributes",
        .switches_profiler = name == "cuProfilerStart" || name == "cuProfilerStop",
        .is_per_thread = contains(callback_name, "_pt"),
        .is_chatter =
            name.empty() || asks_only || name.ends_with("Current") || name.ends_with("Attribute") ||
            starts_with_any(name, {"cuStreamIsCapturing", "cuOccupancy", "cuThreadExchange", "cuInit"})};
    api.stack = stack_need_of(api);
    api.note = note_on(api);
    return api;
}

ApiInfo describe_callback(const Cupti& cupti, CUpti_CallbackId id) {
    const char* name = nullptr;
    const bool exists = cupti.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS;
    return describe_api(exists && name != nullptr ? name : "");
}

}  // namespace pinscope::capture
