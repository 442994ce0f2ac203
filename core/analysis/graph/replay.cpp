#include "core/analysis/graph/replay.hpp"

#include "core/analysis/graph/busy_times.hpp"
#include "core/analysis/graph/thread_spans.hpp"
#include "core/analysis/host_activity.hpp"
#include "core/analysis/recording_cost.hpp"

namespace pinscope::analysis {
namespace {

using namespace std::chrono_literals;

/// Before an edited copy begins, and from its end until a call that waits for it returns.
constexpr Nanos hand_off = 1500ns;
/// Both directions at once carry about this many times what one does.
constexpr double duplex_gain = 1.5;
/// Stands for the edit of a wait that goes away with its copy's blocking.
const CopyEdit dropped_wait;

}  // namespace

class Replay::Player {
public:
    Player(Replay& replay, std::span<const Cut> cuts, bool is_untraced, bool is_prompt)
        : replay_(&replay),
          trace_(&replay.subject_->trace()),
          graph_(replay.graph_),
          is_untraced_(is_untraced),
          is_prompt_(is_prompt),
          cuts_(trace_->threads.size(), cuts),
          engines_(graph_->is_shared.size() * engines_of_a_gpu),
          next_claim_(graph_->claims.begin()),
          job_ends_(replay.threads_->jobs.size(), Nanos::min()) {}

    std::vector<Nanos> play() && {
        for (TaskId id{0}; id.index < graph_->tasks.size(); ++id.index) {
            const Task& task = (*graph_)[id];
            thread_ = task.call ? trace_->calls[task.call].thread : trace::Id<trace::Thread>{};
            const Claim* claim =
                next_claim_ != graph_->claims.end() && next_claim_->task == id ? &*next_claim_++ : nullptr;
            const CopyEdit* edit = task.kind == Task::Kind::copy ? replay_->edit_of_copy_[task.row] : nullptr;
            if (task.is_on_thread()) edit = replay_->edit_of_call_[task.call.index];
            Nanos& end = replay_->ends_[id.index];
            if (edit == nullptr) {
                end = as_recorded(id, claim);
            } else {
                end = task.kind == Task::Kind::copy ? edited_copy(id, *edit) : edited_call(id, *edit);
            }
            extend_job(end);
        }
        return std::move(job_ends_);
    }

private:
    void extend_job(Nanos end) {
        if (!thread_) return;
        if (const auto job = replay_->threads_->job_of_thread[thread_.index])
            job_ends_[*job] = std::max(job_ends_[*job], end);
    }

    [[nodiscard]] Nanos end_of(TaskId task) const { return replay_->ends_[task.index]; }

    [[nodiscard]] bool holds(const Edge& edge) const {
        const auto& is_dropped = replay_->is_dropped_;
        return edge.kind != Edge::Kind::queued &&
               (is_dropped.empty() || !is_dropped[static_cast<std::size_t>(&edge - graph_->edges.data())]);
    }

    Nanos without_cuts(trace::Span span) {
        return span.duration() - (thread_ ? cuts_.within(thread_, span) : 0ns);
    }

    /// A pageable copy is staged before it begins, and work may wait for a callback that stages.
    [[nodiscard]] bool has_no_reason_to_wait(TaskId id) const {
        const Task& task = (*graph_)[id];
        const bool is_pageable =
            task.kind == Task::Kind::copy && trace_->copies[task.row].host_kind == trace::HostKind::pageable;
        return task.is_device_work() && !is_pageable &&
               std::ranges::none_of(graph_->edges_into(id), [&](const Edge& edge) {
                   return (*graph_)[edge.from].kind == Task::Kind::callback;
               });
    }

    Nanos ready(TaskId id) {
        const Task& task = (*graph_)[id];
        const auto edges = graph_->edges_into(id);
        Nanos time = edges.empty() ? task.span.start : Nanos::min();
        for (const Edge& edge : edges) {
            if (!holds(edge)) continue;
            if (is_prompt_ && edge.lag >= shortest_gap && has_no_reason_to_wait(id)) {
                time = std::max(time, end_of(edge.from) + hand_off);
                continue;
            }
            // A long delay before work may be a callback that stages its data.
            const bool is_threads_time =
                task.kind == Task::Kind::call ? edge.kind != Edge::Kind::pace : edge.lag > clock_error;
            time = std::max(
                time, end_of(edge.from) + (is_threads_time
                                               ? without_cuts({task.span.start - edge.lag, task.span.start})
                                               : edge.lag));
        }
        return time;
    }

    Nanos as_recorded(TaskId id, const Claim* claim) {
        const Task& task = (*graph_)[id];
        const Nanos start = ready(id);
        const auto& kernel_edits = replay_->edit_of_kernel_;
        if (const auto* edit =
                task.kind == Task::Kind::kernel && !kernel_edits.empty() ? kernel_edits[task.row] : nullptr) {
            if (claim == nullptr) return start + edit->time;
            return std::max(start + edit->time, engines_[claim->engine].take(
                                                    start, std::clamp(edit->engine_time, 1ns, claim->time)));
        }
        if (claim != nullptr)
            return std::max(start + task.span.duration(), engines_[claim->engine].take(start, claim->time));
        if (!task.is_on_thread()) return start + task.span.duration();
        const bool is_untraced = is_untraced_ && task.kind == Task::Kind::call;
        return start + without_cuts(task.span) - (is_untraced ? replay_->tracing_[task.call.index] : 0ns);
    }

    Nanos edited_call(TaskId id, const CopyEdit& edit) {
        const Task& task = (*graph_)[id];
        const trace::Call& call = trace_->calls[task.call];
        if (task.kind == Task::Kind::call) return ready(id) + std::min(edit.call_time, call.span.duration());
        const Nanos begun = end_of(graph_->edges_into(id).front().from);
        // An asynchronous call leaves the waiting to the wait that follows it.
        if (!edit.blocks || call.kind != trace::CallKind::copy) return begun;
        return std::max(begun, last_copy_end_ + hand_off);
    }

    Nanos edited_copy(TaskId id, const CopyEdit& edit) {
        const trace::Copy& copy = trace_->copies[edit.copy];
        Nanos in_stream = Nanos::min();
        Nanos given = Nanos::min();
        for (const Edge& edge : graph_->edges_into(id)) {
            Nanos& time = edge.kind == Edge::Kind::launch ? given : in_stream;
            if (holds(edge)) time = std::max(time, end_of(edge.from));
        }
        if (in_stream == Nanos::min()) in_stream = given != Nanos::min() ? given : copy.span.start;
        if (edit.device_time == 0ns) return last_copy_end_ = in_stream;
        const Nanos start = std::max(in_stream, given) + hand_off;
        if (!edit.is_beside) {
            const bool may_queue =
                graph_->is_shared[graph_->gpu_of_stream[copy.stream.index]] && copy.bytes > tiny_copy;
            return last_copy_end_ =
                       may_queue ? take_link(copy, start, edit.device_time) : start + edit.device_time;
        }
        auto& could_begin = replay_->could_begin_;
        could_begin.resize(trace_->copies.size(), Nanos::max());
        could_begin[edit.copy] = start;
        const Nanos end =
            take_link(copy, std::min(start, could_begin[edit.copy - edit.rows_ahead]), edit.device_time);
        extend_job(end);
        return copy.direction == trace::Direction::h2d ? std::max(in_stream, end) : in_stream;
    }

    Nanos take_link(const trace::Copy& copy, Nanos start, Nanos time) {
        const auto take = [&](Engine engine, Nanos amount) {
            return engines_[graph_->engine_of(copy.stream, engine)].take(start, amount);
        };
        return std::max(take(engine_for(copy.direction), time),
                        take(Engine::both_ways, std::chrono::duration_cast<Nanos>(time / duplex_gain)));
    }

    Replay* replay_;
    const trace::Trace* trace_;
    const DependencyGraph* graph_;
    bool is_untraced_;
    bool is_prompt_;
    ThreadSpans cuts_;
    std::vector<BusyTimes> engines_;
    std::vector<Claim>::const_iterator next_claim_;
    std::vector<Nanos> job_ends_;
    trace::Id<trace::Thread> thread_;  ///< Of the task in hand.
    Nanos last_copy_end_{};
};

Replay::Replay(const Subject& subject, const DependencyGraph& graph, const ThreadGroups& threads)
    : subject_(&subject),
      graph_(&graph),
      threads_(&threads),
      tracing_(tracing_time_by_call(subject)),
      ends_(graph.tasks.size()) {}

std::vector<Nanos> Replay::play(std::span<const Edits* const> all) {
    const auto& trace = subject_->trace();
    edit_of_copy_.assign(trace.copies.size(), nullptr);
    edit_of_call_.assign(trace.calls.size(), nullptr);
    could_begin_.clear();
    edit_of_kernel_.clear();
    is_dropped_.clear();
    std::vector<Cut> cuts;
    for (const Edits* edits : all) {
        cuts.insert(cuts.end(), edits->cuts.begin(), edits->cuts.end());
        if (!edits->kernels.empty()) edit_of_kernel_.resize(trace.launches.size());
        for (const KernelEdit& edit : edits->kernels) edit_of_kernel_[edit.launch] = &edit;
        if (!edits->dropped_edges.empty()) is_dropped_.resize(graph_->edges.size());
        for (const std::uint32_t edge : edits->dropped_edges) is_dropped_[edge] = true;
        for (const CopyEdit& edit : edits->copies) {
            edit_of_copy_[edit.copy] = &edit;
            const auto call = trace.copies[edit.copy].call;
            if (!call || trace.calls[call].kind == trace::CallKind::graph_launch) continue;
            edit_of_call_[call.index] = &edit;
            if (const auto wait = subject_->copies[edit.copy].wait)
                edit_of_call_[wait.index] = edit.blocks ? nullptr : &dropped_wait;
        }
    }
    const bool is_untraced = !tracing_.empty() && std::ranges::any_of(all, &Edits::is_untraced);
    return Player(*this, cuts, is_untraced, std::ranges::any_of(all, &Edits::is_prompt)).play();
}

}  // namespace pinscope::analysis
