#include "core/analysis/graph/dependency_graph.hpp"

namespace pinscope::analysis {

const Edge* DependencyGraph::deciding_edge(TaskId id) const {
    const auto causes = edges_into(id);
    const auto sure = std::ranges::find_if(causes, [](const Edge& it) {
        return it.kind == Edge::Kind::queued || it.kind == Edge::Kind::handover;
    });
    if (sure != causes.end()) return &*sure;
    const Edge* deciding = nullptr;
    Nanos latest = Nanos::min();
    for (const Edge& edge : causes) {
        if (const Nanos time = (*this)[edge.from].span.end + edge.lag;
            edge.kind != Edge::Kind::pace && time > latest)
            std::tie(deciding, latest) = std::pair(&edge, time);
    }
    return deciding;
}

TaskId DependencyGraph::add(Task task, std::span<const Edge> causes, Nanos ready, bool is_delay_its_own) {
    const auto usual_time = [&](const Edge& edge) {
        return edge.kind == Edge::Kind::queued ? Nanos::min() : (*this)[edge.from].span.end + edge.lag;
    };
    task.first_edge = static_cast<std::uint32_t>(edges.size());
    const auto last = std::ranges::max_element(causes, {}, usual_time);
    for (const Edge& edge : causes) {
        const Nanos seen = ready - (*this)[edge.from].span.end;
        const Nanos delay =
            is_delay_its_own ? std::max(ready - usual_time(*last), Nanos::zero()) : Nanos::zero();
        edges.push_back({edge.from, edge.kind, &edge == &*last ? seen : std::min(edge.lag + delay, seen)});
    }
    tasks.push_back(task);
    return {static_cast<std::uint32_t>(tasks.size() - 1)};
}

TaskId DependencyGraph::join(std::span<const Edge> causes) {
    if (causes.size() < 2) return causes.empty() ? TaskId{} : causes.front().from;
    const TaskId last =
        std::ranges::max(causes, {}, [&](const Edge& it) { return (*this)[it.from].span.end; }).from;
    const Nanos end = (*this)[last].span.end;
    tasks.push_back({.span = {end, end},
                     .row = last_of(last).index,
                     .first_edge = static_cast<std::uint32_t>(edges.size()),
                     .kind = Task::Kind::join});
    for (const Edge& edge : causes) edges.push_back({edge.from, edge.kind});
    return {static_cast<std::uint32_t>(tasks.size() - 1)};
}

void DependencyGraph::insert(std::span<const std::pair<TaskId, Edge>> more) {
    auto old_end = std::ssize(edges);
    edges.resize(edges.size() + more.size());
    // From the back, so that each edge moves once.
    for (std::size_t task = tasks.size(), left = more.size(); left > 0;) {
        --task;
        for (; left > 0 && more[left - 1].first.index == task; --left)
            edges[static_cast<std::size_t>(old_end) + left - 1] = more[left - 1].second;
        const std::ptrdiff_t old_start = tasks[task].first_edge;
        if (left > 0)
            std::move_backward(edges.begin() + old_start, edges.begin() + old_end,
                               edges.begin() + old_end + static_cast<std::ptrdiff_t>(left));
        tasks[task].first_edge += static_cast<std::uint32_t>(left);
        old_end = old_start;
    }
}

trace::Id<trace::Stream> stream_of(const trace::Trace& trace, const Task& work) {
    if (work.kind == Task::Kind::copy) return trace.copies[work.row].stream;
    return work.kind == Task::Kind::kernel ? trace.launches[work.row].stream : trace.memsets[work.row].stream;
}

}  // namespace pinscope::analysis
