#include "core/analysis/staging.hpp"

#include <set>

#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

using trace::Id;

/// A framework's copy, into cold memory and at times on one slow thread, takes up to this many times the
/// driver's.
constexpr int slowest_staging = 3;

/// The framework's innermost Python function on a stack, by which the same operation is known on another
/// line.
std::string_view entry_of(const trace::Code& code, Id<trace::Stack> stack) {
    if (!stack) return {};
    for (const auto id : code.stacks[stack].frames) {
        if (code.frames[id].is_python())
            return code.frames[id].owner == trace::Owner::framework
                       ? std::string_view(code.frames[id].function)
                       : "";
    }
    return {};
}

/// XLA gets the memory of every array, in any memory space, through this allocator, and staging buffers
/// never.
bool is_from_an_array_allocator(const trace::Code& code, Id<trace::Stack> allocation) {
    return allocation && std::ranges::any_of(code.stacks[allocation].frames, [&](Id<trace::Frame> id) {
               return contains(code.frames[id].function, "MultiDeviceAdapter::Allocate");
           });
}

/// Says, for each block, whether a framework made it to pass other memory's data through.
class StagingBlocks {
public:
    explicit StagingBlocks(const Subject& subject) : trace_(&subject.trace()) {
        const auto& trace = subject.trace();
        std::set<Id<trace::HostBlock>> seen;
        for (std::size_t row = 0; row < trace.copies.size(); ++row) {
            const CopyFacts& facts = subject.copies[row];
            // JAX keeps its pinned_host arrays in blocks apart, and copies them as it does device memory.
            const auto* call = trace.calls.find(trace.copies[row].call);
            if (facts.block && call != nullptr && trace.text(call->name).starts_with("cuMemcpyDtoD"))
                arrays_.insert(facts.block);
            if (!facts.block || !seen.insert(facts.block).second) continue;
            // The line that uploads a block cannot have filled it itself, if that line also made it.
            const bool is_made_in_the_call = facts.site && facts.site == subject.site_of(facts.block) &&
                                             trace.copies[row].direction == trace::Direction::h2d &&
                                             trace.code.framework_of(facts.stack) != trace::Framework::cpp;
            if (is_from_an_array_allocator(trace.code, trace.stack_of(trace.blocks[facts.block].pinned_by)))
                arrays_.insert(facts.block);
            if (is_made_in_the_call) made_in_a_call_.insert(facts.block);
        }
    }

    [[nodiscard]] bool stages(const trace::Copy& copy, const CopyFacts& facts) const {
        const auto& trace = *trace_;
        if (!facts.block || copy.host_kind != trace::HostKind::pinned) return false;
        const auto allocation = trace.stack_of(trace.blocks[facts.block].pinned_by);
        if (trace.code.framework_of(allocation) == trace::Framework::jax)
            return !arrays_.contains(facts.block);
        if (!made_in_a_call_.contains(facts.block) || copy.direction != trace::Direction::h2d) return false;
        const std::string_view entry = entry_of(trace.code, facts.stack);
        return facts.site == trace.code.site_of(allocation) ||
               (!entry.empty() && entry == entry_of(trace.code, allocation));
    }

private:
    const trace::Trace* trace_;
    std::set<Id<trace::HostBlock>> made_in_a_call_;
    std::set<Id<trace::HostBlock>> arrays_;
};

/// Whether a sample has the thread at another line, or computing: a copy runs in the C library.
bool is_other_work(const trace::Code& code, const Activity& activity, Id<trace::Site> site,
                   bool is_own_thread) {
    // The user's thread may wait anywhere while a worker stages its data.
    if (code.site_of(activity.stack) != site) return is_own_thread || !activity.is_waiting();
    const auto* stack = code.stacks.find(activity.stack);
    if (stack == nullptr || stack->frames.empty() || activity.is_waiting()) return false;
    const trace::Frame& innermost = code.frames[stack->frames.front()];
    return !innermost.is_python() && innermost.owner != trace::Owner::system;
}

/// The time before an upload's call in which nothing else was seen to happen. If that is far more than a copy
/// needs, the line does other work too.
trace::Span staging_before(const Subject& subject, const HostActivity& activity, const CopyFacts& facts,
                           Id<trace::Thread> thread, trace::Span gap, Nanos usual) {
    const Nanos room =
        gap.duration() - activity.time_in(activity.with_lines(thread), gap, [&](const Activity& it) {
            return is_other_work(subject.trace().code, it, facts.site, activity.with_lines(thread) == thread);
        });
    const Nanos most = slowest_staging * usual;
    const bool is_all_staging = subject.recording.has(trace::Capability::host_samples) && room <= 2 * most;
    return {gap.end - std::min(gap.duration(), is_all_staging ? std::clamp(room, usual, most) : usual),
            gap.end};
}

/// Before an upload's call, or after a download, and before the next work is given.
Staging staging_of(const Subject& subject, const HostActivity& activity, std::uint32_t row) {
    const auto& trace = subject.trace();
    const trace::Copy& copy = trace.copies[row];
    const CopyFacts& facts = subject.copies[row];
    const auto thread = trace.calls[copy.call].thread;
    // The driver's pageable path is the same CPU copy.
    const Nanos usual = subject.costs.pageable_copy(copy.direction, copy.bytes);
    const auto& calls = subject.work[facts.process.index].calls;
    const auto start = [&](Id<trace::Call> id) { return trace.calls[id].span.start; };
    if (copy.direction == trace::Direction::h2d) {
        auto own = std::ranges::lower_bound(calls, facts.held.start, {}, start);
        const Nanos before =
            own != calls.begin() ? trace.calls[*(own - 1)].span.end : facts.held.start - usual;
        const bool is_in_a_callback =
            copy.span.start - facts.held.start > usual / 2 && facts.held.start - before < usual / 2;
        if (is_in_a_callback)
            return {row,
                    thread,
                    {std::max(facts.held.end, copy.span.start - usual),
                     std::max(facts.held.end, copy.span.start)}};
        // A framework may order the copy with a callback, after it has staged the data.
        while (own != calls.begin() && trace.calls[*(own - 1)].kind == trace::CallKind::host_callback &&
               trace.calls[*(own - 1)].thread == thread &&
               facts.held.start - start(*(own - 1)) < shortest_gap)
            --own;
        const Nanos end = own != calls.end() ? std::min(start(*own), facts.held.start) : facts.held.start;
        const Nanos quiet_since =
            own != calls.begin() ? std::min(trace.calls[*(own - 1)].span.end, end) : end - usual;
        return {row, thread, staging_before(subject, activity, facts, thread, {quiet_since, end}, usual)};
    }
    const Nanos arrived = std::max(copy.span.end, facts.held.end);
    const auto next = std::find_if(std::ranges::upper_bound(calls, arrived, {}, start), calls.end(),
                                   [&](Id<trace::Call> id) {
                                       return trace.calls[id].kind != trace::CallKind::wait &&
                                              trace.calls[id].kind != trace::CallKind::host_callback;
                                   });
    if (next == calls.end()) return {row, thread, {arrived, arrived + usual}};
    return {row, trace.calls[*next].thread, {arrived, std::min(arrived + usual, start(*next))}};
}

/// XLA's profiler times the CPU's copies, in spans of the runtime's own.
class TimedStaging {
public:
    explicit TimedStaging(const Subject& subject) : subject_(&subject), trace_(&subject.trace()) {
        for (const trace::Range& range : trace_->ranges) {
            const std::string_view name = trace_->text(range.name);
            if (name == "H2D Dispatch") dispatches_[range.thread].push_back(range.span);
            if (name == "D2H Copy From Staging Buffer")
                copies_out_[trace_->threads[range.thread].process].emplace(range.span.start, &range);
        }
        if (copies_out_.empty()) return;
        for (const trace::Call& call : trace_->calls) {
            if (call.kind == trace::CallKind::wait)
                waits_[trace_->process_of(call)].emplace(call.span.end, &call);
        }
    }

    /// Asked in the order of the copies.
    std::optional<Staging> of(std::uint32_t row) {
        const trace::Copy& copy = trace_->copies[row];
        if (copy.host_kind != trace::HostKind::pinned) return std::nullopt;
        // In less time, the CPU cannot have copied the data: it was in pinned memory already.
        const Nanos least = subject_->costs.on_the_link(copy.direction, copy.bytes) / 2;
        return copy.direction == trace::Direction::h2d ? before_upload(row, least)
                                                       : after_download(row, least);
    }

private:
    /// A worker's task copies the array, and then makes the call.
    std::optional<Staging> before_upload(std::uint32_t row, Nanos least) {
        const trace::Call& call = trace_->calls[trace_->copies[row].call];
        const auto& tasks = dispatches_[call.thread];
        const auto later = std::ranges::upper_bound(tasks, call.span.start, {}, &trace::Span::start);
        if (later == tasks.begin()) return std::nullopt;
        // The span may close just before the call.
        const trace::Span task = *std::prev(later);
        const trace::Span span{task.start, std::min(task.end, call.span.start)};
        if (span.duration() < least || call.span.start - span.end > span.duration()) return std::nullopt;
        return Staging{row, call.thread, span};
    }

    std::optional<Staging> after_download(std::uint32_t row, Nanos least) {
        const trace::Copy& copy = trace_->copies[row];
        // An array in pinned_host memory is copied as device memory is.
        if (trace_->text(trace_->calls[copy.call].name) != "MemcpyD2H") return std::nullopt;
        const auto process = subject_->copies[row].process;
        auto& unclaimed = copies_out_[process];
        const auto found = std::find_if(unclaimed.lower_bound(copy.span.end - clock_error), unclaimed.end(),
                                        [&](const auto& it) { return it.second->span.duration() >= least; });
        if (found == unclaimed.end()) return std::nullopt;
        const trace::Range& range = *unclaimed.extract(found).mapped();
        const auto wait = waits_[process].lower_bound(range.span.end);
        const bool is_awaited = wait != waits_[process].end() && wait->second->span.start < range.span.end;
        return Staging{row, is_awaited ? wait->second->thread : range.thread, range.span};
    }

    const Subject* subject_;
    const trace::Trace* trace_;
    std::map<Id<trace::Thread>, std::vector<trace::Span>> dispatches_;
    std::map<Id<trace::Process>, std::multimap<Nanos, const trace::Range*>> copies_out_;  ///< By start.
    std::map<Id<trace::Process>, std::multimap<Nanos, const trace::Call*>> waits_;        ///< By end.
};

}  // namespace

std::vector<Staging> hidden_staging_of(const Subject& subject, const HostActivity& activity) {
    const StagingBlocks blocks(subject);
    std::optional<TimedStaging> timed;
    if (!subject.recording.has(trace::Capability::host_addresses)) timed.emplace(subject);
    std::vector<Staging> all;
    for (std::uint32_t row = 0; row < subject.copies.size(); ++row) {
        const trace::Copy& copy = subject.trace().copies[row];
        if (!crosses_link(copy) || copy.bytes < least_staged || !copy.call) continue;
        if (blocks.stages(copy, subject.copies[row])) {
            all.push_back(staging_of(subject, activity, row));
        } else if (const auto staging = timed ? timed->of(row) : std::nullopt) {
            all.push_back(*staging);
        }
    }
    return all;
}

}  // namespace pinscope::analysis
