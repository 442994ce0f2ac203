#include "core/analysis/copy_facts.hpp"

#include <utility>

namespace pinscope::analysis {
namespace {

using trace::CallKind;
using trace::Flavour;
using trace::HostKind;
using trace::Id;

/// Room for an interpreter to get from one call to the next.
constexpr Nanos at_once = std::chrono::microseconds(100);

/// For each copy call, the wait that its thread entered straight after it. A framework's blocking copy is
/// such a pair.
std::vector<Id<trace::Call>> waits_at_once(const Subject& subject) {
    const auto& trace = subject.trace();
    std::vector<Id<trace::Call>> waits(trace.calls.size());
    std::vector<Id<trace::Call>> last_on_thread(trace.threads.size());
    for (const ProcessWork& work : subject.work) {
        for (const auto id : work.calls) {
            const trace::Call& call = trace.calls[id];
            const auto last = std::exchange(last_on_thread[call.thread.index], id);
            if (call.kind != CallKind::wait || !last || trace.calls[last].kind != CallKind::async_copy)
                continue;
            if (work.programs_time({trace.calls[last].span.end, call.span.start}) <= at_once)
                waits[last.index] = id;
        }
    }
    return waits;
}

Flavour flavour_of(const trace::Copy& copy, const trace::HostBlock* block) {
    switch (copy.host_kind) {
        case HostKind::pageable: return Flavour::pageable;
        case HostKind::managed: return Flavour::managed;
        case HostKind::pinned:
            return block != nullptr && block->flavour != Flavour::unknown ? block->flavour : Flavour::pinned;
        default: return Flavour::unknown;
    }
}

CopyFacts facts_of_request(const trace::Trace& traced, const trace::Copy& copy) {
    const auto* request = traced.requests.find(copy.request);
    CopyFacts facts;
    facts.process = traced.streams[copy.stream].process;
    facts.held = {copy.span.start, copy.span.start};
    facts.stack = traced.stack_of(request != nullptr ? request->call : copy.call);
    facts.site = traced.code.site_of(facts.stack);
    if (request != nullptr && crosses_link(copy)) {
        facts.block = request->block;
        facts.host_address = copy.direction == trace::Direction::h2d ? request->source : request->destination;
    }
    facts.flavour = flavour_of(copy, traced.blocks.find(facts.block));
    return facts;
}

TimeSplit split_of(const Subject& subject, const trace::Copy& copy, const CopyFacts& facts) {
    const ProcessWork& work = subject.work[facts.process.index];
    const auto& trace = subject.trace();
    TimeSplit split;
    if (!trace.times_copies) {
        // What this machine needs for such a copy is its own part, and the rest is put down to waiting.
        const Nanos held = facts.held.duration();
        if (copy.host_kind == HostKind::pageable && crosses_link(copy))
            split.staging = std::min(held, subject.costs.pageable_copy(copy.direction, copy.bytes));
        split.waiting = held - split.staging;
        return split;
    }
    const auto earlier = work.ending_in({facts.held.start, std::min(copy.span.start, facts.held.end)});
    // Only work that was queued before this call can have been in its way.
    for (const DeviceOp& op : earlier.last(std::min<std::size_t>(earlier.size(), 8))) {
        const bool was_queued =
            (op.call ? trace.calls[op.call].span.start : op.span.start) < facts.held.start;
        if (was_queued) split.waiting = work.programs_time({facts.held.start, op.span.end});
    }
    const Nanos held = work.programs_time(facts.held);
    split.waiting = std::min(split.waiting, held);
    split.transfer = std::min(facts.held.overlap(copy.span), held - split.waiting);
    // The record of a pageable copy runs from its first piece to its last, with the CPU's work between them.
    const bool is_staged = copy.host_kind == HostKind::pageable;
    if (is_staged)
        split.transfer = std::min(split.transfer, subject.costs.on_the_link(copy.direction, copy.bytes));
    (is_staged ? split.staging : split.overhead) = held - split.waiting - split.transfer;
    return split;
}

}  // namespace

Subject::Subject(format::Recording recorded)
    : recording(std::move(recorded)),
      costs(recording),
      boost_from(boost_thresholds(recording.calibration)),
      work(work_by_process(trace())),
      extent(trace().extent().value_or(trace::Span{})) {
    const auto& traced = trace();
    const auto waits = waits_at_once(*this);
    // A batch has one call for many copies, and each is charged for the part up to its own end.
    std::vector<std::uint32_t> copies_left(traced.calls.size());
    for (const auto& copy : traced.copies) {
        if (copy.call) ++copies_left[copy.call.index];
    }
    std::map<Id<trace::Call>, Nanos> charged_until;

    std::vector<bool> was_hashed(traced.calls.size());
    for (const auto& print : traced.fingerprints) {
        if (print.call) was_hashed[print.call.index] = true;
    }

    copies.reserve(traced.copies.size());
    for (const auto& copy : traced.copies) {
        CopyFacts& facts = copies.emplace_back(facts_of_request(traced, copy));
        const auto* call = traced.calls.find(copy.call);
        if (call == nullptr || call->kind == CallKind::graph_launch) continue;
        facts.was_hashed = was_hashed[copy.call.index];
        // A wait that returned before the copy ended was for something else.
        const auto wait = waits[copy.call.index];
        if (wait && traced.calls[wait].span.end + clock_error >= copy.span.end) facts.wait = wait;
        facts.is_blocking = facts.wait || (call->kind == CallKind::copy && copy.host_kind != HostKind::none);
        facts.held = {call->span.start, (facts.wait ? traced.calls[facts.wait] : *call).span.end};
        if (const auto charged = charged_until.extract(copy.call)) facts.held.start = charged.mapped();
        if (--copies_left[copy.call.index] > 0) {
            charged_until[copy.call] = facts.held.end =
                std::max(facts.held.start, std::min(facts.held.end, copy.span.end));
        }
        facts.split = split_of(*this, copy, facts);
    }
}

}  // namespace pinscope::analysis
