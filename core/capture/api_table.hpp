#pragma once

#include <string_view>

#include "core/capture/copy_parameters.hpp"
#include "core/capture/launch_arguments.hpp"

namespace pinscope::capture {

using PinReader = events::BlockPinned (*)(const void* parameters);

/// What one driver function means to the trace, and how to read its arguments.
struct ApiInfo {
    std::string_view name;  ///< Without _v2, _ptsz and the like.
    trace::CallKind kind = trace::CallKind::other;
    CopyReader read_copies = nullptr;
    LaunchReader read_launch = nullptr;
    PinReader read_pin = nullptr;
    bool unloads_code = false;

    /// Whether it changes which memory is locked or which kernels exist, and so must be seen at all times.
    [[nodiscard]] bool changes_state() const {
        return kind == trace::CallKind::pin || kind == trace::CallKind::unpin || unloads_code;
    }
};

/// By name, because the callbacks' numbers run past any one toolkit's headers. `callback_name` must live on.
ApiInfo describe_api(std::string_view callback_name);

}  // namespace pinscope::capture
