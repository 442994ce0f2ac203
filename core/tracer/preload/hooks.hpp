#pragma once

#include <csignal>
#include <cstddef>

// What the preloaded library and the tracer agree on. Both come from one build.
namespace pinscope::preload {

/// All are safe in a signal handler.
struct Hooks {
    /// The kernel is about to read the buffer, or to fill it. If this returns true, `after_system_call` must
    /// follow, with the same `owner`.
    bool (*before_system_call)(const void* owner, const void* buffer, std::size_t size, bool fills);
    void (*after_system_call)(const void* owner);
    /// For SIGSEGV or SIGTRAP.
    void (*after_new_handler)();
    void (*hide_own_handler)(struct sigaction& action);
};

/// Of a std::atomic<const Hooks*>, which is null until CUDA starts.
inline constexpr const char* hooks_name = "pinscope_guard_hooks";

}  // namespace pinscope::preload
