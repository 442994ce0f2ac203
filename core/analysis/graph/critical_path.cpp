#include "core/analysis/graph/critical_path.hpp"

#include <ranges>
#include <utility>

#include "core/analysis/graph/thread_spans.hpp"

namespace pinscope::analysis {
namespace {

using trace::CallKind;

class PathWalker {
public:
    PathWalker(const Subject& subject, const Schedule& schedule,
               const std::function<void(const PathPiece&)>& visit)
        : trace_(&subject.trace()),
          graph_(&schedule.graph),
          visit_(&visit),
          pauses_(trace_->threads.size(), trace_->pauses),
          staging_(trace_->threads.size(), schedule.staging),
          is_transfer_(trace_->calls.size()) {
        for (std::size_t row = 0; row < trace_->copies.size(); ++row) {
            if (!crosses_link(trace_->copies[row])) continue;
            for (const auto call : {trace_->copies[row].call, subject.copies[row].wait}) {
                if (call && trace_->calls[call].kind != CallKind::graph_launch)
                    is_transfer_[call.index] = true;
            }
        }
    }

    /// A step may open before the team's first call, and close after its last.
    void walk(const ThreadGroups::Team& team, trace::Span within) {
        const auto on_the_host = [](Nanos time) {
            return time >= shortest_gap ? Part::host : Part::launches;
        };
        reached_ = std::max(team.life.end, within.end);
        add_back_to(team.life.end, team.last, true, on_the_host);
        walk_tasks(team);
        if (reached_ <= team.life.start) add_back_to(within.start, team.first, true, on_the_host);
    }

private:
    void walk_tasks(const ThreadGroups::Team& team) {
        for (TaskId id = team.last; reached_ > team.life.start;) {
            fetch_causes_before(id);
            const Task& task = (*graph_)[id];
            add_back_to(task.span.start, id, false, [&](Nanos time) { return part_in(task, time); });
            const Edge* edge = graph_->deciding_edge(id);
            if (edge == nullptr) return;
            add_back_to(std::max((*graph_)[edge->from].span.end, team.life.start), id,
                        task.kind == Task::Kind::call,
                        [&](Nanos time) { return part_before(task, *edge, time); });
            id = edge->from;
        }
    }

    /// With thousands of streams or threads, a task's causes lie far back, and each would miss the cache.
    void fetch_causes_before(TaskId id) {
        constexpr std::size_t ahead = 48;
        const std::size_t last = (*graph_)[id].first_edge;
        const std::size_t first = last - std::min(last, ahead);
        const std::size_t end = first <= fetched_ && fetched_ <= last ? fetched_ : last;
        for (std::size_t edge = first; edge < end; ++edge) graph_->prefetch(graph_->edges[edge].from);
        fetched_ = first;
    }

    void add_back_to(Nanos start, TaskId id, bool is_between_calls, const auto& part_for) {
        if (start >= reached_) return;
        const Task& task = (*graph_)[id];
        const trace::Span span{start, reached_};
        const auto take = [&](Nanos time, Part part, bool is_between = false, bool is_tracers = false) {
            const Nanos from = std::max(reached_ - time, start);
            if (from < reached_)
                (*visit_)(
                    {{from, std::exchange(reached_, from)}, part, id, task.call, is_between, is_tracers});
        };
        if (task.call && (task.is_on_thread() || span.end <= task.span.start)) {
            const auto thread = trace_->calls[task.call].thread;
            take(pauses_.within(thread, span), Part::unknown, false, true);
            take(staging_.within(thread, span), Part::transfers);
        }
        take(reached_ - start, part_for(reached_ - start), is_between_calls);
    }

    [[nodiscard]] bool is_transfer(const Task& task) const {
        return task.kind == Task::Kind::copy ? crosses_link(trace_->copies[task.row])
                                             : task.is_on_thread() && is_transfer_[task.call.index];
    }

    [[nodiscard]] Part part_in(const Task& task, Nanos time) const {
        if (!task.is_on_thread()) return is_transfer(task) ? Part::transfers : Part::kernels;
        const CallKind kind = trace_->calls[task.call].kind;
        const bool is_long = time >= shortest_gap;
        // A wait that went on after all that it is known to have waited for.
        if (kind == CallKind::wait && is_long) return Part::unknown;
        if (is_transfer(task) || kind == CallKind::pin || kind == CallKind::unpin) return Part::transfers;
        const bool gives_work =
            kind == CallKind::launch || kind == CallKind::graph_launch || kind == CallKind::memset;
        return is_long && !gives_work ? Part::host : Part::launches;
    }

    [[nodiscard]] Part part_before(const Task& task, const Edge& edge, Nanos time) const {
        const bool is_long = time >= shortest_gap;
        if (task.kind == Task::Kind::call) return is_long ? Part::host : Part::launches;
        if (is_long && (*graph_)[edge.from].kind == Task::Kind::callback) return Part::host;
        if (is_transfer(task)) {
            const bool is_staged = task.kind == Task::Kind::copy &&
                                   trace_->copies[task.row].host_kind == trace::HostKind::pageable;
            return is_long && !is_staged ? Part::unknown : Part::transfers;
        }
        return is_long ? Part::unknown : Part::launches;
    }

    const trace::Trace* trace_;
    const DependencyGraph* graph_;
    const std::function<void(const PathPiece&)>* visit_;
    ThreadSpans pauses_;
    ThreadSpans staging_;
    std::vector<bool> is_transfer_;  ///< By call.
    std::size_t fetched_ = 0;        ///< The first edge whose cause was prefetched.
    Nanos reached_{};
};

}  // namespace

std::string_view name(Part part) {
    return std::array{"kernels", "transfers", "launches", "host", "unknown"}.at(
        static_cast<std::size_t>(part));
}

void walk_critical_path(const Subject& subject, const Schedule& schedule,
                        const std::function<void(const PathPiece&)>& visit) {
    PathWalker walker(subject, schedule, visit);
    const auto& steady = schedule.steady;
    for (const auto& team : schedule.threads.leading | std::views::reverse) {
        const auto first = std::ranges::upper_bound(steady, team.life.start, {}, &trace::Span::end);
        const auto last =
            std::ranges::lower_bound(first, steady.end(), team.life.end, {}, &trace::Span::start);
        if (first != last) walker.walk(team, {first->start, (last - 1)->end});
    }
}

}  // namespace pinscope::analysis
