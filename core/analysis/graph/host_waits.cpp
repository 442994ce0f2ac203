#include "core/analysis/graph/host_waits.hpp"

#include <ranges>
#include <utility>

#include "core/analysis/near_search.hpp"

namespace pinscope::analysis {
namespace {

using namespace std::chrono_literals;
using trace::Id;
using NewEdges = std::vector<std::pair<TaskId, Edge>>;

/// Samples come about this far apart.
constexpr Nanos sample_reach = 2ms;
constexpr Nanos least_wait = 500us;
/// A thread that goes its own way resumes at any point after another's call, and so halfway on average.
constexpr double prompt = 0.2;
constexpr std::size_t fewest_wakings = 3;
/// A loader's workers deliver in turn, so one that sets the pace is waited for at least once in so many
/// steps.
constexpr std::ptrdiff_t most_steps_between_waits = 16;

/// The end of a call or a callback, at which another thread may have been woken.
struct Waker {
    Nanos time{};
    Nanos next = Nanos::max();  ///< Of its thread.
    TaskId task;
    Id<trace::Thread> thread;
};

/// A gap that a waker lies in.
struct Waking {
    TaskId task;
    TaskId waker;
    Id<trace::Thread> thread;
    Id<trace::Thread> other;
    trace::Span gap;
    Nanos delay{};
    double lateness = 0;  ///< The delay, as a share of what it could have been.
};

std::vector<std::vector<Waker>> wakers_by_process(const trace::Trace& trace, const DependencyGraph& graph) {
    std::vector<std::vector<Waker>> all(trace.processes.size());
    std::vector<int> threads(trace.processes.size());
    for (const trace::Thread& thread : trace.threads) ++threads[thread.process.index];
    for (std::uint32_t index = 0; index < graph.tasks.size(); ++index) {
        const Task& task = graph.tasks[index];
        if (!task.is_on_thread() && task.kind != Task::Kind::callback) continue;
        const trace::Call& call = trace.calls[task.call];
        const auto process = trace.process_of(call).index;
        if (task.is_on_thread() && (threads[process] == 1 || task.span.end != call.span.end)) continue;
        all[process].push_back({.time = task.span.end, .task = {index}, .thread = call.thread});
    }
    std::vector<Nanos> next(trace.threads.size(), Nanos::max());
    for (auto& wakers : all) {
        trace::sort_by(wakers, &Waker::time);
        for (Waker& waker : wakers | std::views::reverse)
            waker.next = std::exchange(next[waker.thread.index], waker.time);
    }
    return all;
}

/// Threads on which no line of the user's runs, in a process that has such lines.
std::vector<bool> framework_workers(const trace::Trace& trace) {
    std::vector<bool> has_lines(trace.threads.size());
    std::vector<bool> process_has_lines(trace.processes.size());
    for (const trace::Call& call : trace.calls) {
        if (!trace.code.site_of(call.stack) || trace.code.is_inferred(call.stack)) continue;
        has_lines[call.thread.index] = true;
        process_has_lines[trace.process_of(call).index] = true;
    }
    std::vector<bool> workers;
    for (const trace::Thread& thread : trace.threads)
        workers.push_back(!has_lines[workers.size()] && process_has_lines[thread.process.index]);
    return workers;
}

/// By thread: whether it does so more often than not.
std::vector<bool> wake_promptly(std::size_t threads, std::span<const Waking> wakings) {
    std::vector<std::pair<std::size_t, std::size_t>> counts(threads);
    for (const Waking& waking : wakings) {
        auto& [all, prompt_ones] = counts[waking.thread.index];
        ++all;
        prompt_ones += waking.lateness <= prompt ? 1U : 0U;
    }
    std::vector<bool> answers;
    answers.reserve(threads);
    for (const auto& [all, prompt_ones] : counts)
        answers.push_back(all >= fewest_wakings && 2 * prompt_ones > all);
    return answers;
}

/// What is known of the two threads of a waking.
struct Habits {
    bool is_worker = false;
    bool is_woken_by_worker = false;
    bool is_prompt = false;
};

/// The thread's own work in the gap, if it spent the rest waiting to be woken.
std::optional<Nanos> work_beside_waiting(const HostActivity& activity, const Waking& waking, Habits habits) {
    using enum Activity::State;
    const auto thread = waking.thread;
    const auto time_in = [&](trace::Span span, Activity::State state) {
        return activity.time_in(thread, span, [&](const Activity& it) { return it.state == state; });
    };
    const trace::Span gap = waking.gap;
    const Nanos busy = time_in(gap, working) + time_in(gap, sleeping);
    if (busy > gap.duration() * 4 / 5) return std::nullopt;
    const bool is_timely = habits.is_prompt && waking.lateness <= 2 * prompt;
    if (time_in(gap, awaiting_input) > 0ns) {
        if (!is_timely || activity.time_in(thread, gap, &Activity::is_in_loader) > 0ns) return std::nullopt;
    }
    const Nanos woken = gap.end - waking.delay;
    const bool was_blocked_until_then =
        time_in({std::max(woken - sample_reach, gap.start), woken}, blocked) > 0ns &&
        time_in({woken, gap.end}, blocked) <= sample_reach;
    const bool waited_for_worker = habits.is_woken_by_worker && 2 * time_in(gap, blocked) > gap.duration();
    if (!habits.is_worker && !is_timely && !was_blocked_until_then && !waited_for_worker) return std::nullopt;
    return std::max(busy, waking.delay);
}

/// A process that begins after another has ended follows it, unless they are ranks of one job.
void follow_earlier_processes(const trace::Trace& trace, const DependencyGraph& graph, NewEdges& found) {
    if (trace.processes.size() == 1) return;
    std::vector<std::pair<TaskId, TaskId>> lives(trace.processes.size());
    for (std::uint32_t index = 0; index < graph.tasks.size(); ++index) {
        if (!graph.tasks[index].is_on_thread()) continue;
        auto& [first, last] = lives[trace.process_of(trace.calls[graph.tasks[index].call]).index];
        if (!first) first = {index};
        if (!last || graph[last].span.end <= graph.tasks[index].span.end) last = {index};
    }
    std::map<std::pair<std::optional<std::uint32_t>, Nanos>, TaskId> ends;
    for (std::uint32_t process = 0; process < lives.size(); ++process) {
        if (const TaskId last = lives[process].second)
            ends[{trace.processes[{process}].rank, graph[last].span.end}] = last;
    }
    for (std::uint32_t process = 0; process < lives.size(); ++process) {
        const TaskId first = lives[process].first;
        if (!first) continue;
        const auto rank = trace.processes[{process}].rank;
        const auto after = ends.lower_bound({rank, graph[first].span.start});
        if (after == ends.begin() || std::prev(after)->first.first != rank) continue;
        const auto before = std::prev(after);
        found.push_back(
            {first, {before->second, Edge::Kind::start, graph[first].span.start - before->first.second}});
    }
}

}  // namespace

Handovers add_handovers(const Subject& subject, const HostActivity& activity, DependencyGraph& graph) {
    const auto& trace = subject.trace();
    const auto wakers = wakers_by_process(trace, graph);
    NewEdges found;
    std::vector<Waking> wakings;
    std::ptrdiff_t last_found = 0;
    for (TaskId id{0}; id.index < graph.tasks.size(); ++id.index) {
        const Task& task = graph[id];
        const auto edges = graph.edges_into(id);
        if (task.kind != Task::Kind::call || (!edges.empty() && edges.front().lag < shortest_gap / 2))
            continue;
        const trace::Call& call = trace.calls[task.call];
        const auto& near = wakers[trace.process_of(call).index];
        const auto later =
            search_near(near, last_found, [&](const Waker& it) { return it.time < task.span.start; });
        if (later == near.begin() || std::prev(later)->task >= id) continue;
        const auto waker = std::prev(later);
        const Nanos delay = task.span.start - waker->time;
        if (edges.empty()) {
            found.push_back({id, {waker->task, Edge::Kind::start, delay}});
        } else if (const Nanos gap = edges.front().lag; delay < gap) {
            wakings.push_back(
                {.task = id,
                 .waker = waker->task,
                 .thread = call.thread,
                 .other = waker->thread,
                 .gap = {task.span.start - gap, task.span.start},
                 .delay = delay,
                 .lateness =
                     as_double(delay) /
                     as_double(std::max(std::min(waker->time + gap, waker->next) - waker->time, 1ns))});
        }
    }

    follow_earlier_processes(trace, graph, found);
    trace::sort_by(found, &NewEdges::value_type::first);
    const auto starts = std::ssize(found);

    const auto workers = framework_workers(trace);
    const auto is_prompt = wake_promptly(trace.threads.size(), wakings);
    Handovers handovers;
    found.reserve(found.size() + wakings.size());
    for (const Waking& waking : wakings) {
        const auto work = work_beside_waiting(
            activity, waking,
            {workers[waking.thread.index], workers[waking.other.index], is_prompt[waking.thread.index]});
        if (!work) continue;
        graph.edges[graph[waking.task].first_edge].lag = *work;
        found.push_back({waking.task, {waking.waker, Edge::Kind::handover, waking.delay}});
        handovers.emplace_back(waking.thread, waking.other);
    }
    std::ranges::inplace_merge(found, found.begin() + starts, {}, &NewEdges::value_type::first);
    graph.insert(found);
    return handovers;
}

void add_paces(const trace::Trace& trace, const HostActivity& activity, const Steps& steps,
               DependencyGraph& graph) {
    if (!activity.has_waits_for_input()) return;
    NewEdges found;
    std::vector<TaskId> last_waits(trace.threads.size());
    for (TaskId id{0}; id.index < graph.tasks.size(); ++id.index) {
        const Task& task = graph[id];
        const auto edges = graph.edges_into(id);
        if (task.kind != Task::Kind::call || edges.size() != 1 || edges.front().kind != Edge::Kind::host ||
            edges.front().lag < least_wait)
            continue;
        const auto thread = trace.calls[task.call].thread;
        const trace::Span gap{task.span.start - edges.front().lag, task.span.start};
        TaskId& last = last_waits[thread.index];
        if (activity.time_in(thread, gap, [](const Activity& it) {
                return it.loader == Activity::Loader::starting;
            }) > 0ns)
            last = {};
        const Nanos waited = activity.time_in(
            thread, gap, [](const Activity& it) { return it.state == Activity::State::awaiting_input; });
        // Taking even a ready batch from a loader's worker goes over a socket.
        if (waited <
            (activity.time_in(thread, gap, &Activity::is_in_loader) > 0ns ? sample_reach : least_wait))
            continue;
        if (last &&
            steps.begun_by(gap.end) - steps.begun_by(graph[last].span.end) <= most_steps_between_waits) {
            graph.edges[task.first_edge].lag -= waited;
            found.push_back({id, {last, Edge::Kind::pace, task.span.start - graph[last].span.end}});
        }
        last = id;
    }
    graph.insert(found);
}

}  // namespace pinscope::analysis
