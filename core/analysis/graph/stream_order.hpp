#pragma once

#include "core/analysis/graph/dependency_graph.hpp"

namespace pinscope::analysis {

/// CUDA's rules of order, played as the calls are made: what work in a stream, or a wait, comes after.
class StreamOrder {
public:
    using StreamId = trace::Id<trace::Stream>;

    StreamOrder(const trace::Trace& trace, DependencyGraph& graph);

    /// Appends what the stream's next work, which began at `start`, comes after.
    void add_causes(StreamId id, Nanos start, std::vector<Edge>& causes);
    void put(StreamId id, TaskId work);
    [[nodiscard]] TaskId last_in(StreamId id) const { return queues_[id.index].tail; }

    void record_event(trace::Id<trace::Call> record, StreamId id);
    void wait_for_event(StreamId id, trace::Id<trace::Call> record);

    // Each gives a task that is over when the wait is; none if there is nothing to wait for.
    TaskId named_by(const trace::Call& wait, const trace::CallTarget* target);
    TaskId stream(StreamId id);
    TaskId context_of(StreamId id) { return all_of(contexts_[queues_[id.index].context]); }

private:
    struct Queue {
        TaskId tail;
        TaskId fork;  ///< What the tail came after, for work that ran beside it, as a graph's branches do.
        std::vector<Edge> pending;
        std::uint32_t context = 0;
        std::uint64_t legacy_seen = 0;
        bool is_in_busy = false;
        bool is_in_changed = false;
    };
    struct Context {
        StreamId legacy;
        std::uint64_t legacy_changes = 0;
        std::vector<StreamId> busy;  ///< Blocking streams that were used since the legacy one was.
        TaskId all;
        std::vector<StreamId> changed;  ///< Since `all` was made.
    };

    [[nodiscard]] TaskId event(trace::Id<trace::Call> record) const;
    TaskId context(trace::Id<trace::Process> process, std::uint32_t number);
    Queue& enqueue(StreamId id);
    void follow(Queue& queue, StreamId id, TaskId task, Edge::Kind why) const;
    TaskId settle(Queue& queue);
    TaskId all_of(Context& context);

    const trace::Trace* trace_;
    DependencyGraph* graph_;
    std::vector<Queue> queues_;
    std::vector<Context> contexts_;
    std::map<std::pair<trace::Id<trace::Process>, std::uint32_t>, std::uint32_t> context_rows_;
    std::vector<TaskId> events_;  ///< By call.
};

}  // namespace pinscope::analysis
