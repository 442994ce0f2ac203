#include <utility>

#include "core/analysis/findings/finding_context.hpp"
#include "core/analysis/near_search.hpp"

namespace pinscope::analysis::check {
namespace {

using namespace std::chrono_literals;

/// Fewer may be a program setting up.
constexpr std::int64_t fewest_turns = 3;

struct Turns {
    Nanos copying{};
    Nanos kernels{};
    Nanos overlapped{};
    std::int64_t rounds = 0;
    std::int64_t waits = 0;  ///< Of the host between rounds, other than for a copy that it has just made.
    std::vector<CopyEdit> edits;
};

/// When any kernel ran, in order and with no overlaps. The work is in order of its end.
std::vector<trace::Span> kernel_times(std::span<const DeviceOp> ops) {
    std::vector<trace::Span> times;
    for (const DeviceOp& op : ops) {
        if (op.kind != DeviceOp::Kind::kernel) continue;
        trace::Span time = op.span;
        for (; !times.empty() && times.back().end >= time.start; times.pop_back())
            time.start = std::min(time.start, times.back().start);
        times.push_back(time);
    }
    return times;
}

/// The fix gives the copies a stream and buffers of their own, and sends each round's uploads a round early.
/// A round's uploads are those with no kernel between them.
Turns turns_in(const FindingContext& context, const CopyGroup& group, const ProcessWork& work) {
    const auto& trace = context.trace;
    trace::Span span{trace.copies[group.rows.front()].span.start, trace.copies[group.rows.back()].span.end};
    // The last round's kernels may come after its copy.
    span.end += span.duration() / std::ssize(group.rows);
    Turns turns;
    const std::vector<trace::Span> busy = kernel_times(work.ending_in(span));
    for (const trace::Span time : busy) turns.kernels += time.duration();
    std::ptrdiff_t last_found = 0;
    const auto kernel_runs_in = [&](Nanos from, Nanos to) {
        const auto next = search_near(busy, last_found, [&](trace::Span time) { return time.end <= from; });
        return from < to && next != busy.end() && next->start < to;
    };
    turns.edits.reserve(group.rows.size());
    Nanos last_end = span.start;
    std::optional<std::uint32_t> this_round;
    std::optional<std::uint32_t> last_round;
    for (const std::uint32_t row : group.rows) {
        const trace::Copy& copy = trace.copies[row];
        turns.copying += copy.span.duration();
        if (kernel_runs_in(last_end, copy.span.start)) {
            ++turns.rounds;
            if (this_round) last_round = std::exchange(this_round, std::nullopt);
        }
        if (kernel_runs_in(copy.span.start + 2us, copy.span.end - 2us))
            turns.overlapped += copy.span.duration();
        last_end = copy.span.end;
        const bool is_upload = copy.direction == trace::Direction::h2d;
        if (is_upload && !this_round) this_round = row;
        turns.waits -= context.subject.copies[row].wait ? 1 : 0;
        turns.edits.push_back({.copy = row,
                               .device_time = std::max(copy.span.duration(), 1ns),
                               .call_time = context.subject.costs.pinned_copy(copy.direction, 1_B),
                               .is_beside = true,
                               .rows_ahead = is_upload ? row - last_round.value_or(row) : 0});
    }
    turns.waits += std::ranges::count_if(work.calls, [&](trace::Id<trace::Call> id) {
        return trace.calls[id].kind == trace::CallKind::wait && trace.calls[id].span.overlap(span) > 0ns;
    });
    return turns;
}

/// Whether what goes up is, as a rule, the very memory that has just come down: each round then needs the
/// last.
bool feeds_on_itself(const FindingContext& context, const CopyGroup& group) {
    std::size_t uploads = 0;
    std::size_t fed = 0;
    trace::Address last_download = 0;
    for (const std::uint32_t row : group.rows) {
        const trace::Address address = context.subject.copies[row].host_address;
        if (context.trace.copies[row].direction == trace::Direction::d2h) {
            last_download = address;
        } else {
            ++uploads;
            fed += address != 0 && address == last_download ? 1U : 0U;
        }
    }
    return 2 * fed > uploads;
}

void find_no_overlap(FindingContext& context) {
    const auto& facts = context.subject.copies;
    std::map<trace::Id<trace::Process>, CopyGroup> by_process;
    const auto could_overlap = [](const trace::Copy& copy, const CopyFacts& /*facts*/) {
        return copy.host_kind == trace::HostKind::pinned && copy.bytes > tiny_copy && copy.call;
    };
    for (const std::uint32_t row : context.open_copies(could_overlap))
        by_process[facts[row].process].rows.push_back(row);

    CopyGroup blamed;
    Turns all;
    for (const auto& [process, group] : by_process) {
        const Turns turns = turns_in(context, group, context.subject.work[process.index]);
        // What the copies would gain by running beside the host's own work is not this fault.
        const Nanos hidden = std::min(turns.copying, turns.kernels);
        if (turns.rounds < fewest_turns || turns.overlapped > turns.copying / 5 ||
            hidden < context.stretch_of(group) / 20 || feeds_on_itself(context, group))
            continue;
        blamed.rows.insert(blamed.rows.end(), group.rows.begin(), group.rows.end());
        all.edits.insert(all.edits.end(), turns.edits.begin(), turns.edits.end());
        all.copying += turns.copying;
        all.kernels += turns.kernels;
        all.rounds += turns.rounds;
        all.waits += turns.waits;
    }
    if (blamed.rows.empty()) return;
    std::ranges::sort(blamed.rows);
    blamed.site = std::ranges::max(context.by_site(blamed.rows), {}, [&](const CopyGroup& group) {
                      return context.sums(group).bytes;
                  }).site;
    const GroupSums sum = context.sums(blamed);
    std::vector<Candidate> candidates;
    Candidate& candidate = candidates.emplace_back(context.candidate("no-overlap", std::move(blamed)));
    candidate.edits.copies = std::move(all.edits);
    if (2 * all.waits > all.rounds) candidate.limit = UnseenLimit::next_input;
    candidate.finding.summary = {"copies-take-turns", {{"copies", sum.copies}}};
    candidate.finding.evidence = {
        {"times-of-the-turns", {{"copying", all.copying}, {"in_kernels", all.kernels}}},
        {"rounds-may-depend"}};
    context.estimate_savings(std::move(candidates));
}

}  // namespace

Descriptor no_overlap() {
    return {.name = "no-overlap",
            .stage = Stage::overlap,
            .find = find_no_overlap,
            .needs = {Capability::kernels, need::undisturbed_times},
            .needs_to_be_sure = {need::host_kinds, need::copy_calls, need::calls_of_pinned_copies},
            .lesson = "cost-of-pinning"};
}

}  // namespace pinscope::analysis::check
