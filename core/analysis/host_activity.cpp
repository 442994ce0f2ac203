#include "core/analysis/host_activity.hpp"

#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

using trace::Id;
using State = Activity::State;
using Loader = Activity::Loader;

/// Taking a batch that is ready from a worker costs less than this.
constexpr Nanos least_wait_for_a_worker = std::chrono::milliseconds(3);

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) > 0;
}

/// By the C library's function, or the interpreter's where the sample has no native frames.
State state_in(const trace::Frame& frame) {
    std::string_view name = frame.function;
    if (frame.is_python()) {
        if (base_name(frame.file) == "selectors.py") return State::awaiting_input;
        const bool waits =
            base_name(frame.file) == "threading.py" && (contains(name, "wait") || name == "join");
        return waits || name == "_engine_run_backward" ? State::blocked : State::working;
    }
    name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
    if (is_one_of(name, {"poll", "ppoll", "select", "pselect", "epoll_wait", "epoll_pwait", "recv",
                         "recvfrom", "recvmsg", "accept", "accept4"}))
        return State::awaiting_input;
    if (contains(name, "nanosleep")) return State::sleeping;
    const bool waits = name == "syscall" || name.starts_with("futex") ||
                       name.starts_with("PyThread_acquire_lock") ||
                       ((name.starts_with("pthread_") || name.starts_with("sem_")) &&
                        (contains(name, "wait") || contains(name, "join")));
    return waits ? State::blocked : State::working;
}

Activity activity_in(const trace::Code& code, Id<trace::Stack> stack) {
    // The C library's own helpers, which lie inside the function that waits, often have no names.
    constexpr std::size_t innermost = 3;
    Activity activity{.stack = stack, .state = State::working};
    const auto& frames = code.stacks[stack].frames;
    for (std::size_t depth = 0; depth < frames.size(); ++depth) {
        const trace::Frame& frame = code.frames[frames[depth]];
        if (depth == 0 || (depth < innermost && !frame.is_python()))
            activity.state = std::max(activity.state, state_in(frame));
        if (!frame.is_python()) continue;
        if (activity.is_waiting() && frame.function == "get" &&
            is_one_of(base_name(frame.file), {"queue.py", "queues.py"}))
            activity.state = State::awaiting_input;
        if (base_name(frame.file) != "dataloader.py") continue;
        Loader loader = frame.function == "_try_get_data" ? Loader::from_workers : Loader::fetching;
        if (frame.function == "__iter__") loader = Loader::starting;
        activity.loader = std::max(activity.loader, loader);
    }
    return activity;
}

Activity activity_in(const trace::Trace& trace, const trace::Range& range) {
    Activity activity{.span = range.span, .range = range.name};
    const std::string_view name = trace.text(range.name);
    if (!contains(name, "DataLoader")) return activity;
    const bool has_workers = contains(name, "MultiProcessing");
    activity.loader = has_workers ? Loader::from_workers : Loader::fetching;
    activity.state = has_workers && range.span.duration() >= least_wait_for_a_worker ? State::awaiting_input
                                                                                     : State::working;
    return activity;
}

/// Keeps the innermost, but a loader's range whole.
void add_range(std::vector<Activity>& activities, const Activity& range) {
    if (activities.empty() || activities.back().span.end <= range.span.start) {
        activities.push_back(range);
    } else if (!activities.back().is_in_loader()) {
        activities.back() = range;
    }
}

/// The interpreter's ways of making a call, and PyTorch's decorators.
bool only_calls_on(std::string_view function) {
    constexpr std::array prefixes{"_Py",  "Py",      "cfunction_",    "method_",          "slot_",
                                  "wrap", "do_call", "call_function", "decorate_context", "reraise_"};
    return function.empty() ||
           std::ranges::any_of(prefixes, [&](const char* it) { return function.starts_with(it); });
}

}  // namespace

HostActivity::HostActivity(const trace::Trace& trace) : by_thread_(trace.threads.size()) {
    std::vector<std::optional<Activity>> by_stack(trace.code.stacks.size());
    std::vector<Nanos> at_lines(trace.threads.size());
    for (const trace::HostSample& sample : trace.samples) {
        if (!sample.stack) continue;
        auto& known = by_stack[sample.stack.index];
        if (!known) known = activity_in(trace.code, sample.stack);
        by_thread_[sample.thread.index].emplace_back(*known).span = sample.span;
        if (trace.code.site_of(sample.stack)) at_lines[sample.thread.index] += sample.span.duration();
    }
    for (const trace::Range& range : trace.ranges) {
        auto& activities = by_thread_[range.thread.index];
        if ((activities.empty() || !activities.front().stack) &&
            !trace.text(range.name).starts_with("ProfilerStep#"))
            add_range(activities, activity_in(trace, range));
    }

    std::vector<Id<trace::Thread>> longest(trace.processes.size());
    for (const trace::Thread& thread : trace.threads) {
        const auto id = trace.threads.id_of(thread);
        auto& best = longest[thread.process.index];
        if (at_lines[id.index] > (best ? at_lines[best.index] : Nanos::zero())) best = id;
    }
    for (const trace::Thread& thread : trace.threads) {
        const auto id = trace.threads.id_of(thread);
        const auto other = longest[thread.process.index];
        with_lines_.push_back(at_lines[id.index] == Nanos::zero() && other ? other : id);
    }
}

std::span<const Activity> HostActivity::within(Id<trace::Thread> thread, trace::Span span) const {
    const auto& all = by_thread_[thread.index];
    const auto first =
        std::ranges::upper_bound(all, span.start, {}, [](const Activity& it) { return it.span.end; });
    return {first,
            std::find_if(first, all.end(), [&](const Activity& it) { return it.span.start >= span.end; })};
}

bool is_in_loader(const trace::Code& code, Id<trace::Stack> stack) {
    return activity_in(code, stack).is_in_loader();
}

Id<trace::Frame> callee_of(const trace::Code& code, const trace::Stack& stack) {
    Id<trace::Frame> nearest;
    for (std::size_t depth = stack.site_depth; depth-- > 0;) {
        const trace::Frame& frame = code.frames[stack.frames[depth]];
        if (only_calls_on(frame.function)) continue;
        // A private function is a wrapper round the one that the user knows.
        const bool is_private = frame.function.starts_with('_') && !frame.function.ends_with("__");
        if (frame.owner == trace::Owner::framework && !is_private) return stack.frames[depth];
        if (!nearest) nearest = stack.frames[depth];
    }
    return nearest;
}

}  // namespace pinscope::analysis
