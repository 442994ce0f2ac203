#pragma once

#include "core/analysis/graph/critical_path.hpp"

namespace pinscope::analysis {

/// What a bar stands for, which decides its colour. Where bars share a pixel, the later role is on top.
enum class Role : std::uint8_t {
    idle,
    step,
    warm_up,
    slow_step,
    range,
    call,
    on_gpu,  ///< A copy or a fill that does not cross the link.
    kernel,
    transfer,
    launch,
    wait,
    host,
    host_waiting,
    unknown,
    unknown_memory,
    managed,
    pinned,
    mapped,
    pageable
};

Role role_of(trace::HostKind kind);
Role role_of(Part part);
Role role_of(const trace::Trace& trace, const trace::Launch& launch);
/// One that copies has its copy's instead.
Role role_of(const trace::Call& call);

/// A thread's samples that follow one another at one line, and in one function of it. With the role
/// `pageable`, a framework's staging of a copy.
struct HostRun {
    trace::Span span;
    trace::Id<trace::Thread> thread;
    trace::Id<trace::Stack> stack;
    Role role = Role::host;
    bool is_in_loader = false;
};

/// Those that overlap the span, in order.
std::vector<HostRun> host_runs(const trace::Code& code, const HostActivity& activity,
                               trace::Id<trace::Thread> thread, trace::Span span);
/// "save() at ckpt.py:41", or "data loader at train.py:20".
std::string label_of(const trace::Code& code, const HostRun& run);

}  // namespace pinscope::analysis
