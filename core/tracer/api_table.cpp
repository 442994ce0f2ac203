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
    if (name == "cuMemFree") return CallKind::free;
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

std::optional<events::Note> note_on(const ApiInfo& api) {
    const std::string name(api.name);
    const bool copies = api.kind == CallKind::copy || api.kind == CallKind::async_copy;
    if ((copies && api.read_copies == nullptr) ||
        (api.kind == CallKind::launch && api.read_launch == nullptr)) {
        return events::Note{
            trace::NoteKind::use_unknown,
            "The program calls " + name +
                ", whose arguments pinscope cannot read, so the memory that it uses is not known."};
    }
    if (name.starts_with("cuMem") && contains(name, "Prefetch")) {
        return events::Note{
            trace::NoteKind::work_missing,
            "Incomplete: the program prefetches managed memory, and those transfers are not recorded."};
    }
    if (name == "cuMemAllocManaged")
        return events::Note{
            .text = "The program uses managed memory, and the moves of its pages are not recorded."};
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
    ApiInfo api{
        .name = name,
        .kind = kind_of(name),
        .read_copies = is_wide ? copy_reader_for(function) : nullptr,
        .read_launch = launch_reader_for(function),
        .read_target = target_reader_for(function),
        .memory_change = memory_change_of(name),
        .graph_change = graph_change_of(name),
        .unloads_code = ends_context || name == "cuModuleUnload" || name == "cuLibraryUnload",
        .ends_context = ends_context,
        .finds_global = callback_name == "cuModuleGetGlobal_v2" || name == "cuLibraryGetGlobal",
        .records_event = name.starts_with("cuEventRecord"),
        .is_per_thread = contains(callback_name, "_pt"),
        .is_chatter = name.empty() || asks_only || name.ends_with("Current") || name.ends_with("Query") ||
                      name.ends_with("Attribute") ||
                      starts_with_any(name, {"cuEventRecord", "cuStreamIsCapturing", "cuStreamWaitEvent",
                                             "cuOccupancy", "cuThreadExchange", "cuInit"})};
    api.note = note_on(api);
    return api;
}

}  // namespace pinscope::capture
