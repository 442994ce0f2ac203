#include <utility>

#include "core/analysis/graph/busy_times.hpp"
#include "core/analysis/graph/issue_order.hpp"
#include "core/analysis/graph/stream_order.hpp"
#include "core/analysis/near_search.hpp"
#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

using namespace std::chrono_literals;
using trace::CallKind;
using trace::Id;

/// From a call's return until an idle GPU begins its work; and the part of a blocking copy that gives the
/// work.
constexpr Nanos submission = 3us;
/// A call that returns within this of something's end is taken to have waited for it.
constexpr Nanos just_after = 200us;
/// The driver's queue holds about a thousand launches, and then each waits for room.
constexpr std::ptrdiff_t nearly_full_queue = 512;
/// Of the work that ended last, so many are looked at.
constexpr std::size_t most_looked_at = 8;

class GraphBuilder {
public:
    explicit GraphBuilder(const Subject& subject)
        : subject_(&subject),
          trace_(&subject.trace()),
          order_(*trace_, graph_),
          threads_(trace_->threads.size()),
          processes_(subject.work.size()),
          knows_order_(subject.recording.has(trace::Capability::ordering)) {
        for (std::size_t process = 0; process < processes_.size(); ++process)
            processes_[process].tasks.resize(subject.work[process].ops.size());
        number_gpus();
    }

    DependencyGraph build() && {
        const IssueOrder issued = issue_order(*trace_, subject_->work);
        graph_.tasks.reserve(2 * (issued.calls.size() + issued.work.size()));
        graph_.edges.reserve(3 * (issued.calls.size() + issued.work.size()));
        auto next = issued.work.begin();
        const auto add_work_with_no_call = [&](Nanos until) {
            for (; next != issued.work.end() && !next->call && next->given <= until; ++next)
                add_work(*next, {}, false);
        };
        for (std::size_t at = 0; at < issued.calls.size(); ++at) {
            const auto call = issued.calls[at];
            if (at + fetch_ahead < issued.calls.size()) fetch_cause_of(issued.calls[at + fetch_ahead]);
            if (issued.work.end() - next > fetch_ahead) fetch_cause_of(next[fetch_ahead]);
            add_work_with_no_call(trace_->calls[call].span.start - 1ns);
            const auto first = next;
            while (next != issued.work.end() && next->call == call) ++next;
            add_call(call, {first, next});
        }
        add_work_with_no_call(Nanos::max());
        return std::move(graph_);
    }

private:
    struct ThreadState {
        TaskId last;
        Id<trace::Stream> stream;  ///< That it last gave work to.
    };
    struct ProcessState {
        std::vector<TaskId> tasks;  ///< Of its work.
        std::ptrdiff_t given = 0;
        std::ptrdiff_t ended = 0;
        TaskId last_call;
        TaskId last_long_call;
    };

    // With thousands of threads or streams, each one's last task has left the cache by its next.
    static constexpr std::uint8_t fetch_ahead = 6;
    void fetch_cause_of(Id<trace::Call> call) const {
        graph_.prefetch(threads_[trace_->calls[call].thread.index].last);
    }
    void fetch_cause_of(const IssueOrder::Work& work) const {
        graph_.prefetch(order_.last_in(stream_of(*trace_, subject_->work[work.process.index].ops[work.op])));
    }

    void number_gpus() {
        std::vector<bool> works(trace_->streams.size());
        for (const ProcessWork& work : subject_->work) {
            for (const DeviceOp& op : work.ops) works[stream_of(*trace_, op).index] = true;
        }
        std::map<Id<trace::Gpu>, std::uint32_t> numbers;
        std::vector<int> streams;
        for (const trace::Stream& stream : trace_->streams) {
            const std::uint32_t number = numbers.try_emplace(stream.gpu, numbers.size()).first->second;
            streams.resize(numbers.size());
            streams[number] += works[graph_.gpu_of_stream.size()] ? 1 : 0;
            graph_.gpu_of_stream.push_back(number);
        }
        for (const int count : streams) graph_.is_shared.push_back(count > 1);
        engines_.resize(streams.size() * engines_of_a_gpu);
    }

    [[nodiscard]] Nanos end_of(TaskId task) const { return graph_[task].span.end; }
    [[nodiscard]] const DeviceOp& op_of(const IssueOrder::Work& work) const {
        return subject_->work[work.process.index].ops[work.op];
    }

    /// Of the work that has been given, that which ended last within the span.
    [[nodiscard]] TaskId last_ending_in(Id<trace::Process> process, trace::Span span) const {
        const ProcessWork& work = subject_->work[process.index];
        const auto ops = work.ending_in(span);
        for (std::size_t back = 1; back <= std::min(ops.size(), most_looked_at); ++back) {
            const auto op = static_cast<std::size_t>(&ops[ops.size() - back] - work.ops.data());
            if (const TaskId task = processes_[process.index].tasks[op]) return task;
        }
        return {};
    }

    void add_call(Id<trace::Call> id, std::span<const IssueOrder::Work> given) {
        const trace::Call& call = trace_->calls[id];
        ThreadState& thread = threads_[call.thread.index];
        const trace::CallTarget* target =
            given.empty() || call.kind == CallKind::graph_launch ? trace_->target_of(id) : nullptr;
        if (holds_for_its_copy(call, given)) {
            add_blocking_copy(id, given);
        } else {
            const Edge cause = cause_of_waiting(call, target);
            thread.last = begin_call(id, cause.from ? call.span.start : call.span.end);
            if (cause.from) thread.last = resume(id, cause);
            const auto stream = target != nullptr ? target->stream : Id<trace::Stream>{};
            for (const auto& work : given) add_work(work, thread.last, false, stream);
            if (stream) order_work(id, *target);
        }
        ProcessState& process = processes_[trace_->process_of(call).index];
        process.last_call = thread.last;
        if (call.span.duration() >= just_after && call.kind != CallKind::wait) {
            if (!process.last_long_call || end_of(process.last_long_call) < call.span.end - just_after)
                process.last_long_call = thread.last;
        }
    }

    /// A copy that is meant to block, or a pageable one that began before its call returned.
    [[nodiscard]] bool holds_for_its_copy(const trace::Call& call,
                                          std::span<const IssueOrder::Work> given) const {
        if (given.empty() || op_of(given.back()).kind != DeviceOp::Kind::copy) return false;
        const trace::Copy& copy = trace_->copies[op_of(given.back()).row];
        const bool is_staged = copy.host_kind == trace::HostKind::pageable &&
                               copy.span.start <= call.span.end &&
                               (copy.direction == trace::Direction::d2h || copy.bytes > tiny_copy);
        return crosses_link(copy) &&
               (call.kind == CallKind::copy || (call.kind == CallKind::async_copy && is_staged));
    }

    void add_blocking_copy(Id<trace::Call> id, std::span<const IssueOrder::Work> given) {
        const trace::Call& call = trace_->calls[id];
        ThreadState& thread = threads_[call.thread.index];
        const trace::Copy& copy = trace_->copies[op_of(given.back()).row];
        // The driver takes a small pageable upload, or what fits its buffer, and returns.
        const bool is_taken = copy.host_kind == trace::HostKind::pageable &&
                              copy.direction == trace::Direction::h2d &&
                              (copy.bytes <= tiny_copy || copy.span.start > call.span.end);
        thread.last =
            begin_call(id, is_taken ? call.span.end : std::min(call.span.end, call.span.start + submission));
        TaskId work;
        for (const auto& each : given) work = add_work(each, thread.last, !is_taken);
        thread.last = resume(id, {is_taken ? TaskId{} : work, Edge::Kind::awaited});
    }

    TaskId begin_call(Id<trace::Call> id, Nanos end) {
        const trace::Call& call = trace_->calls[id];
        const TaskId last = threads_[call.thread.index].last;
        causes_.clear();
        if (last) causes_.push_back({last, Edge::Kind::host, call.span.start - end_of(last)});
        return graph_.add({.span = {call.span.start, end}, .call = id}, causes_, call.span.start);
    }

    TaskId resume(Id<trace::Call> id, Edge cause) {
        const trace::Call& call = trace_->calls[id];
        const TaskId begun = threads_[call.thread.index].last;
        const Nanos start = std::clamp(end_of(cause.from ? cause.from : begun), end_of(begun), call.span.end);
        const std::array causes{Edge{begun, Edge::Kind::in_call}, cause};
        return graph_.add({.span = {start, call.span.end}, .call = id, .kind = Task::Kind::resume},
                          std::span(causes).first(cause.from ? 2 : 1), start);
    }

    /// Where a wait does not name its work, it is the thread's last, unless other work ended just before it
    /// did.
    TaskId awaited_by(const trace::Call& call, const trace::CallTarget* target) {
        const auto is_over = [&](TaskId task) { return task && end_of(task) <= call.span.end + just_after; };
        if (const TaskId named = order_.named_by(call, target); is_over(named)) return named;
        TaskId own;
        if (const auto stream = threads_[call.thread.index].stream;
            stream && (target == nullptr || !knows_order_)) {
            const std::string_view name = trace_->text(call.name);
            own = contains(name, "Stream") || contains(name, "Event") ? order_.stream(stream)
                                                                      : order_.context_of(stream);
        }
        if (!is_over(own)) own = {};
        const Nanos explained = std::max(own ? end_of(own) : call.span.start, call.span.start);
        if (call.span.end - explained < just_after / 4) return own;
        const TaskId last =
            last_ending_in(trace_->process_of(call),
                           {std::max(explained, call.span.end - just_after), call.span.end + clock_error});
        return last ? last : own;
    }

    Edge cause_of_waiting(const trace::Call& call, const trace::CallTarget* target) {
        if (call.kind == CallKind::wait || call.kind == CallKind::free || call.kind == CallKind::unpin)
            return {awaited_by(call, target), Edge::Kind::awaited};
        // A poll runs from its first query to the one that said yes. One that found the work over only asked.
        if (call.kind == CallKind::poll) {
            const TaskId polled = awaited_by(call, target);
            return {polled && end_of(polled) > call.span.start ? polled : TaskId{}, Edge::Kind::awaited};
        }
        const auto id = trace_->process_of(call);
        ProcessState& process = processes_[id.index];
        const bool is_long = call.span.duration() >= just_after;
        if (const TaskId holder = process.last_long_call;
            is_long && holder && end_of(holder) > call.span.start && end_of(holder) <= call.span.end &&
            call.span.end - end_of(holder) < just_after)
            return {holder, Edge::Kind::lock};

        const auto& ops = subject_->work[id.index].ops;
        const auto unfinished_at = [&](Nanos time) {
            return process.given -
                   (search_near(ops, process.ended, [&](const DeviceOp& op) { return op.span.end <= time; }) -
                    ops.begin());
        };
        if (unfinished_at(call.span.start) >= nearly_full_queue)
            return {last_ending_in(id, call.span), Edge::Kind::awaited};
        // Some calls wait for all work without saying so, as a kernel's first launch may.
        if (!is_long || unfinished_at(call.span.end) > 0) return {};
        return {last_ending_in(
                    id, {call.span.end - std::max(just_after, call.span.duration() / 10), call.span.end}),
                Edge::Kind::awaited};
    }

    void order_work(Id<trace::Call> id, const trace::CallTarget& target) {
        const trace::Call& call = trace_->calls[id];
        if (call.kind == CallKind::event_record) order_.record_event(id, target.stream);
        if (call.kind == CallKind::stream_wait) order_.wait_for_event(target.stream, target.event);
        if (call.kind != CallKind::host_callback) return;
        causes_ = {{threads_[call.thread.index].last, Edge::Kind::launch}};
        order_.add_causes(target.stream, Nanos::max() - clock_error, causes_);
        const Nanos reached = usual_start();
        order_.put(target.stream,
                   graph_.add({.span = {reached, reached}, .call = id, .kind = Task::Kind::callback}, causes_,
                              reached));
    }

    [[nodiscard]] Nanos usual_start() const {
        Nanos time = Nanos::min();
        for (const Edge& edge : causes_) {
            if (edge.kind != Edge::Kind::queued) time = std::max(time, end_of(edge.from) + edge.lag);
        }
        return time;
    }

    /// A graph's work counts as that of the stream which it was launched in, whatever stream it ran in.
    TaskId add_work(const IssueOrder::Work& work, TaskId giver, bool is_held,
                    Id<trace::Stream> graphs_stream = {}) {
        const DeviceOp& op = op_of(work);
        const auto own_stream = stream_of(*trace_, op);
        const auto stream = graphs_stream ? graphs_stream : own_stream;
        ProcessState& process = processes_[work.process.index];
        causes_.clear();
        order_.add_causes(stream, op.span.start, causes_);
        const bool follows_callback = std::ranges::any_of(
            causes_, [&](const Edge& edge) { return graph_[edge.from].kind == Task::Kind::callback; });
        if (const TaskId call = giver ? giver : process.last_call)
            causes_.push_back({call, Edge::Kind::launch, submission});
        if (work.call) threads_[trace_->calls[work.call].thread.index].stream = stream;

        constexpr std::array kinds{Task::Kind::copy, Task::Kind::kernel, Task::Kind::memset};
        Task task{.span = op.span,
                  .call = work.call,
                  .row = op.row,
                  .kind = kinds.at(static_cast<std::size_t>(op.kind))};
        const Nanos ready = claim_engine(task, own_stream);
        // A stream's wait for an event is not in every trace, nor are a graph's edges.
        if ((!knows_order_ || graphs_stream) && !causes_.empty() && ready - usual_start() > clock_error) {
            if (const TaskId before = last_ending_in(work.process, {ready - clock_error, ready}))
                causes_.push_back({before, Edge::Kind::stream});
        }
        const TaskId id = graph_.add(task, causes_, ready, is_held || follows_callback);
        order_.put(stream, id);
        ++process.given;
        return process.tasks[work.op] = id;
    }

    /// Returns when the work was ready, which is before its start if it queued for the engine.
    Nanos claim_engine(Task& task, Id<trace::Stream> stream) {
        const trace::Copy* copy = task.kind == Task::Kind::copy ? &trace_->copies[task.row] : nullptr;
        const bool needs_link = copy != nullptr && crosses_link(*copy) && copy->bytes > tiny_copy;
        if (!graph_.is_shared[graph_.gpu_of_stream[stream.index]] ||
            (task.kind != Task::Kind::kernel && !needs_link))
            return task.span.start;
        const std::uint32_t engine =
            graph_.engine_of(stream, needs_link ? engine_for(copy->direction) : Engine::kernels);
        BusyTimes& busy = engines_[engine];
        Nanos needed = busy.free_in(task.span);
        // The record of a pageable copy covers the CPU's work between its pieces.
        if (needs_link && copy->host_kind == trace::HostKind::pageable)
            needed = std::min(needed, subject_->costs.on_the_link(copy->direction, copy->bytes));

        Nanos ready = task.span.start;
        const BusyTimes::Run* ahead = busy.last_before(task.span.start);
        if (ahead != nullptr && needed == task.span.duration() && needed > 0ns && !causes_.empty() &&
            task.span.start - ahead->span.end <= clock_error && usual_start() < ahead->span.end) {
            ready = std::max(usual_start(), ahead->span.start);
            task.span.start = ahead->span.end;
            needed = task.span.duration();
            causes_.push_back({ahead->last, Edge::Kind::queued});
        } else if (const auto* running = busy.at(task.span.start - clock_error);
                   running != nullptr && !causes_.empty() && task.span.start - usual_start() > clock_error) {
            // A kernel that fills the GPU lets the next one in as its last blocks drain.
            causes_.push_back({running->last, Edge::Kind::queued});
        }
        const TaskId id{static_cast<std::uint32_t>(graph_.tasks.size())};
        if (needed > 0ns) {
            busy.take(ready, needed, id);
            graph_.claims.push_back({id, engine, needed});
        }
        return ready;
    }

    const Subject* subject_;
    const trace::Trace* trace_;
    DependencyGraph graph_;
    StreamOrder order_;
    std::vector<ThreadState> threads_;
    std::vector<ProcessState> processes_;
    std::vector<BusyTimes> engines_;
    std::vector<Edge> causes_;  ///< Of the task in hand.
    bool knows_order_;
};

}  // namespace

DependencyGraph build_graph(const Subject& subject) {
    return GraphBuilder(subject).build();
}

}  // namespace pinscope::analysis
