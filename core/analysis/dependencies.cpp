#include "core/analysis/dependencies.hpp"

#include <numeric>
#include <set>
#include <utility>

namespace pinscope::analysis {
namespace {

using trace::CallKind;
using trace::Id;
using trace::StreamKind;
using Reason = Dependencies::Reason;

/// For each stream, its last work that something must wait for.
class Frontier {
public:
    struct Entry {
        Id<trace::Stream> stream;
        std::uint32_t op = 0;
        Reason reason = Reason::event;
    };

    void add(Entry entry) {
        const auto known = std::ranges::find(entries_, entry.stream, &Entry::stream);
        if (known == entries_.end()) {
            entries_.push_back(entry);
        } else if (known->op < entry.op) {
            *known = entry;
        }
    }
    void add(const Frontier& other, Reason reason) {
        for (const Entry& entry : other.entries_) add({entry.stream, entry.op, reason});
    }
    void clear() { entries_.clear(); }
    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

private:
    std::vector<Entry> entries_;
};

/// Plays the calls in the order in which they were made.
class StreamOrder {
public:
    explicit StreamOrder(const trace::Trace& trace) : trace_(&trace) {}

    /// A graph's work counts as one piece, from its first to its last.
    void add_work(Id<trace::Stream> id, std::uint32_t first, std::uint32_t last) {
        Frontier& ahead = enqueue(id);
        for (const auto& entry : ahead.entries()) {
            if (entry.stream != id) found_.edges.push_back({entry.op, first, entry.reason});
        }
        ahead.clear();
        ahead.add({id, last});
    }

    void add_call(const trace::CallTarget& target) {
        switch (trace_->calls[target.call].kind) {
            case CallKind::event_record:
                if (target.stream) events_[target.call] = enqueue(target.stream);
                break;
            case CallKind::stream_wait:
                if (target.stream) enqueue(target.stream).add(events_[target.event], Reason::event);
                break;
            case CallKind::host_callback:
                if (target.stream) enqueue(target.stream);
                break;
            case CallKind::wait:
            case CallKind::poll:
            case CallKind::free: add_wait(target); break;
            default: break;
        }
    }

    Dependencies finish() && { return std::move(found_); }

private:
    struct Queue {
        Frontier ahead;  ///< What its next work comes after.
        std::uint64_t legacy_seen = 0;
    };
    struct Context {
        Id<trace::Stream> legacy;
        std::uint64_t legacy_changes = 0;
        std::set<Id<trace::Stream>> busy;  ///< Blocking streams that were used since the legacy one was.
    };

    /// Whatever is put in the legacy stream waits for the blocking streams, and theirs for it.
    Frontier& enqueue(Id<trace::Stream> id) {
        const trace::Stream& stream = trace_->streams[id];
        Queue& queue = queues_[id];
        Context& context = contexts_[stream.context];
        if (stream.kind == StreamKind::legacy) {
            for (const auto other : std::exchange(context.busy, {}))
                queue.ahead.add(queues_[other].ahead, Reason::default_stream);
            context.legacy = id;
            ++context.legacy_changes;
        } else if (stream.kind == StreamKind::blocking) {
            if (std::exchange(queue.legacy_seen, context.legacy_changes) != context.legacy_changes)
                queue.ahead.add(queues_[context.legacy].ahead, Reason::default_stream);
            context.busy.insert(id);
        }
        return queue.ahead;
    }

    void add_wait(const trace::CallTarget& target) {
        covered_.clear();
        const auto cover = [&](const Frontier& frontier) { covered_.add(frontier, Reason::event); };
        if (target.event) cover(events_[target.event]);
        if (target.stream) cover(queues_[target.stream].ahead);
        if (const auto* stream = trace_->streams.find(target.stream);
            stream != nullptr && stream->kind == StreamKind::legacy) {
            for (const auto other : contexts_[stream->context].busy) cover(queues_[other].ahead);
        }
        if (target.context != 0) {
            for (const auto& [id, queue] : queues_) {
                if (trace_->streams[id].context == target.context) cover(queue.ahead);
            }
        }
        for (const auto& entry : covered_.entries()) found_.awaited.push_back({target.call, entry.op});
    }

    const trace::Trace* trace_;
    std::map<Id<trace::Stream>, Queue> queues_;
    std::map<std::uint32_t, Context> contexts_;
    std::map<Id<trace::Call>, Frontier> events_;
    Frontier covered_;
    Dependencies found_;
};

Id<trace::Stream> stream_of(const trace::Trace& trace, const DeviceOp& op) {
    if (op.kind == DeviceOp::Kind::copy) return trace.copies[op.row].stream;
    return op.kind == DeviceOp::Kind::kernel ? trace.launches[op.row].stream : trace.memsets[op.row].stream;
}

}  // namespace

Dependencies dependencies_of(const trace::Trace& trace, const ProcessWork& work) {
    const auto start = [&](Id<trace::Call> call) { return trace.calls[call].span.start; };
    const auto given_at = [&](std::uint32_t op) {
        return work.ops[op].call ? start(work.ops[op].call) : work.ops[op].span.start;
    };
    std::vector<std::uint32_t> ops(work.ops.size());
    std::iota(ops.begin(), ops.end(), 0);
    trace::sort_by(ops, given_at);
    std::vector<Id<trace::Call>> calls;
    std::ranges::merge(work.calls, work.bookkeeping, std::back_inserter(calls), {}, start, start);

    StreamOrder order(trace);
    auto next = ops.begin();
    const auto add_work_before = [&](Nanos time) {
        while (next != ops.end() && given_at(*next) < time) {
            const DeviceOp& op = work.ops[*next];
            const bool is_graph = op.call && trace.calls[op.call].kind == CallKind::graph_launch;
            const auto* graph = is_graph ? trace.target_of(op.call) : nullptr;
            const auto end =
                graph == nullptr ? next + 1 : std::find_if(next, ops.end(), [&](std::uint32_t it) {
                    return work.ops[it].call != op.call;
                });
            const auto first = std::ranges::min_element(
                next, end, {}, [&](std::uint32_t it) { return work.ops[it].span.start; });
            order.add_work(graph != nullptr && graph->stream ? graph->stream : stream_of(trace, op), *first,
                           *(end - 1));
            next = end;
        }
    };
    for (const auto call : calls) {
        if (trace.calls[call].kind == CallKind::launch || trace.calls[call].kind == CallKind::async_copy)
            continue;
        if (const auto* target = trace.target_of(call)) {
            add_work_before(start(call));
            order.add_call(*target);
        }
    }
    add_work_before(Nanos::max());
    return std::move(order).finish();
}

}  // namespace pinscope::analysis
