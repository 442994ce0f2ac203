#pragma once

#include <string_view>

#include "core/tracer/copy_parameters.hpp"
#include "core/tracer/device_memory.hpp"
#include "core/tracer/graph_tracker.hpp"
#include "core/tracer/launch_arguments.hpp"
#include "core/tracer/locked_memory.hpp"
#include "core/tracer/stacks/call_stacks.hpp"
#include "core/tracer/stream_table.hpp"

namespace pinscope::capture {

/// What one driver function means to the trace, and how to read its arguments.
struct ApiInfo {
    std::string_view symbol;
    std::string_view name;  ///< Without _v2, _ptsz and the like.
    trace::CallKind kind = trace::CallKind::other;
    StackNeed stack = StackNeed::none;
    CopyReader read_copies = nullptr;
    LaunchReader read_launch = nullptr;
    TargetReader read_target = nullptr;
    DeviceMemoryReader read_device_memory = nullptr;
    TargetForm target = TargetForm::none;
    StreamChange stream_change = StreamChange::none;
    MemoryChange memory_change = MemoryChange::none;
    GraphChange graph_change = GraphChange::none;
    bool uploads_graph = false;  ///< Or may do so.
    bool unloads_code = false;
    bool ends_context = false;
    bool finds_global = false;
    bool asks_about_pointer = false;
    bool switches_profiler = false;
    bool is_per_thread = false;         ///< Its null stream is the thread's own.
    bool is_chatter = true;             ///< Called so often, to no effect on memory, that it is not watched.
    std::optional<trace::Note> note{};  ///< What the user must know once it has been called.

    [[nodiscard]] bool copies() const {
        return kind == trace::CallKind::copy || kind == trace::CallKind::async_copy;
    }
    /// Whether it changes which memory is locked or which code and streams exist, and so must be seen at all
    /// times.
    [[nodiscard]] bool changes_state() const {
        return memory_change != MemoryChange::none || stream_change != StreamChange::none || unloads_code ||
               finds_global;
    }
};

/// By name, because the callbacks' numbers run past any one toolkit's headers. `callback_name` must live on.
ApiInfo describe_api(std::string_view callback_name);

/// Every driver call's number is below this. Number 0 has a name and is no call: to enable it hooks every
/// call, and a framework makes thousands a step.
inline constexpr CUpti_CallbackId most_callbacks = 2048;
ApiInfo describe_callback(const Cupti& cupti, CUpti_CallbackId id);

}  // namespace pinscope::capture
