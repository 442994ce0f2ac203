#include "core/analysis/timeline/roles.hpp"

#include <fmt/format.h>

namespace pinscope::analysis {
namespace {

/// Which native function a sample falls in is chance, so only Python's has a name here.
std::string_view python_callee(const trace::Code& code, trace::Id<trace::Stack> stack) {
    const auto* frame = code.frames.find(callee_of(code, code.stacks[stack]));
    return frame != nullptr && frame->is_python() ? frame->function : std::string_view();
}

}  // namespace

Role role_of(trace::HostKind kind) {
    constexpr std::array roles{Role::pageable, Role::pinned,         Role::mapped,
                               Role::managed,  Role::unknown_memory, Role::on_gpu};
    return roles.at(static_cast<std::size_t>(kind));
}

Role role_of(Part part) {
    constexpr std::array roles{Role::kernel, Role::transfer, Role::launch, Role::host, Role::unknown};
    return roles.at(static_cast<std::size_t>(part));
}

Role role_of(const trace::Trace& trace, const trace::Launch& launch) {
    return trace.was_given_host_memory(launch.origin) ? Role::mapped : Role::kernel;
}

Role role_of(const trace::Call& call) {
    using enum trace::CallKind;
    if (call.kind == launch || call.kind == graph_launch || call.kind == memset) return Role::launch;
    return call.kind == wait || call.kind == poll ? Role::wait : Role::call;
}

std::vector<HostRun> host_runs(const trace::Code& code, const HostActivity& activity,
                               trace::Id<trace::Thread> thread, trace::Span span) {
    std::vector<HostRun> runs;
    for (const Activity& sample : activity.within(thread, span)) {
        if (!sample.stack) continue;
        const HostRun run{sample.span, thread, sample.stack,
                          sample.is_waiting() ? Role::host_waiting : Role::host, sample.is_in_loader()};
        HostRun* last = runs.empty() ? nullptr : &runs.back();
        if (last != nullptr && run.span.start - last->span.end < shortest_gap && last->role == run.role &&
            code.site_of(last->stack) == code.site_of(run.stack) &&
            (last->stack == run.stack ||
             python_callee(code, last->stack) == python_callee(code, run.stack))) {
            last->span.end = std::max(last->span.end, run.span.end);
        } else {
            runs.push_back(run);
        }
    }
    return runs;
}

std::string label_of(const trace::Code& code, const HostRun& run) {
    if (run.role == Role::pageable) return "a framework's CPU copy";
    const trace::Stack& stack = code.stacks[run.stack];
    if (!stack.site && run.role == Role::host_waiting) return "waiting";
    if (!stack.site) return stack.frames.empty() ? "host work" : code.frames[stack.frames.front()].label();
    const std::string line = code.sites[stack.site].label();
    if (run.is_in_loader) return "data loader at " + line;
    const std::string_view callee = python_callee(code, run.stack);
    return callee.empty() ? line : fmt::format("{:.50}() at {}", callee, line);
}

}  // namespace pinscope::analysis
