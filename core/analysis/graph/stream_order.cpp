#include "core/analysis/graph/stream_order.hpp"

#include <utility>

namespace pinscope::analysis {
namespace {

/// From one piece of work's end to the next one's start, in a stream that is never empty.
constexpr Nanos between_work = std::chrono::microseconds(1);

}  // namespace

StreamOrder::StreamOrder(const trace::Trace& trace, DependencyGraph& graph)
    : trace_(&trace), graph_(&graph), queues_(trace.streams.size()) {
    for (const trace::Stream& stream : trace.streams) {
        // Where contexts are not known, each device stands for one.
        const auto key = std::pair(stream.process, stream.context != 0 ? stream.context : ~stream.device);
        queues_[trace.streams.id_of(stream).index].context =
            context_rows_.try_emplace(key, context_rows_.size()).first->second;
    }
    contexts_.resize(context_rows_.size());
}

void StreamOrder::follow(Queue& queue, StreamId id, TaskId task, Edge::Kind why) const {
    if (!task || task == queue.tail || (!queue.pending.empty() && queue.pending.back().from == task)) return;
    const Task& other = (*graph_)[task];
    if (!other.is_device_work() || stream_of(*trace_, other) != id)
        queue.pending.push_back({task, why, between_work});
}

// Whatever is put in the legacy stream waits for the blocking streams, and theirs for it.
StreamOrder::Queue& StreamOrder::enqueue(StreamId id) {
    Queue& queue = queues_[id.index];
    Context& context = contexts_[queue.context];
    if (!std::exchange(queue.is_in_changed, true)) context.changed.push_back(id);
    const trace::StreamKind kind = trace_->streams[id].kind;
    if (kind == trace::StreamKind::legacy) {
        for (const StreamId other : context.busy) {
            queues_[other.index].is_in_busy = false;
            follow(queue, id, settle(queues_[other.index]), Edge::Kind::default_stream);
        }
        context.busy.clear();
        context.legacy = id;
        ++context.legacy_changes;
    } else if (kind == trace::StreamKind::blocking) {
        if (std::exchange(queue.legacy_seen, context.legacy_changes) != context.legacy_changes)
            follow(queue, id, settle(queues_[context.legacy.index]), Edge::Kind::default_stream);
        if (!std::exchange(queue.is_in_busy, true)) context.busy.push_back(id);
    }
    return queue;
}

TaskId StreamOrder::settle(Queue& queue) {
    if (queue.pending.empty()) return queue.tail;
    if (queue.tail) queue.pending.push_back({queue.tail, Edge::Kind::stream});
    queue.tail = graph_->join(queue.pending);
    queue.pending.clear();
    return queue.tail;
}

void StreamOrder::add_causes(StreamId id, Nanos start, std::vector<Edge>& causes) {
    Queue& queue = enqueue(id);
    causes.insert(causes.end(), queue.pending.begin(), queue.pending.end());
    queue.pending.clear();
    if (queue.tail && (*graph_)[queue.tail].span.end <= start + clock_error) queue.fork = queue.tail;
    if (queue.fork) causes.push_back({queue.fork, Edge::Kind::stream, between_work});
}

void StreamOrder::put(StreamId id, TaskId work) {
    Queue& queue = queues_[id.index];
    queue.tail =
        queue.tail == queue.fork
            ? work
            : graph_->join(std::array{Edge{queue.tail, Edge::Kind::stream}, Edge{work, Edge::Kind::stream}});
}

void StreamOrder::record_event(trace::Id<trace::Call> record, StreamId id) {
    events_.resize(trace_->calls.size());
    events_[record.index] = settle(enqueue(id));
}

void StreamOrder::wait_for_event(StreamId id, trace::Id<trace::Call> record) {
    follow(enqueue(id), id, event(record), Edge::Kind::event);
}

TaskId StreamOrder::named_by(const trace::Call& wait, const trace::CallTarget* target) {
    if (target == nullptr) return {};
    if (target->event) return event(target->event);
    return target->stream ? stream(target->stream) : context(trace_->process_of(wait), target->context);
}

TaskId StreamOrder::event(trace::Id<trace::Call> record) const {
    return record.index < events_.size() ? events_[record.index] : TaskId{};
}

TaskId StreamOrder::stream(StreamId id) {
    const bool is_legacy = trace_->streams[id].kind == trace::StreamKind::legacy;
    Queue& queue = queues_[id.index];
    return settle(is_legacy && !contexts_[queue.context].busy.empty() ? enqueue(id) : queue);
}

TaskId StreamOrder::context(trace::Id<trace::Process> process, std::uint32_t number) {
    const auto row = context_rows_.find({process, number});
    return row != context_rows_.end() ? all_of(contexts_[row->second]) : TaskId{};
}

// Only the streams that changed are looked at, so a wait costs no more with thousands of them.
TaskId StreamOrder::all_of(Context& context) {
    std::vector<Edge> tails;
    for (const StreamId id : context.changed) {
        queues_[id.index].is_in_changed = false;
        if (const TaskId tail = settle(queues_[id.index])) tails.push_back({tail, Edge::Kind::stream});
    }
    const bool follows_all = context.changed.size() == 1 && context.all &&
                             (*graph_)[context.all].is_device_work() &&
                             stream_of(*trace_, (*graph_)[context.all]) == context.changed.front();
    if (context.all && !follows_all) tails.push_back({context.all, Edge::Kind::stream});
    context.changed.clear();
    return context.all = graph_->join(tails);
}

}  // namespace pinscope::analysis
