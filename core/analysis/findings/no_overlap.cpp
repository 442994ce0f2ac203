#include "core/analysis/findings/checks.hpp"
#include "core/analysis/near_search.hpp"

namespace pinscope::analysis::check {
namespace {

using namespace std::chrono_literals;

/// Both directions at once carry about this many times what one does.
constexpr double duplex_gain = 1.5;

struct Turns {
    Nanos up{};
    Nanos down{};
    Nanos kernels{};
    Nanos overlapped{};
    Nanos blocked{};
    std::int64_t rounds = 0;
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

Turns turns_in(const Inquiry& inquiry, const CopyGroup& group, const ProcessWork& work, trace::Span span) {
    const auto& trace = inquiry.trace;
    Turns turns;
    const std::vector<trace::Span> busy = kernel_times(work.ending_in(span));
    for (const trace::Span time : busy) turns.kernels += time.duration();
    std::ptrdiff_t last_found = 0;
    Nanos last_end = span.start;
    for (const std::uint32_t row : group.rows) {
        const trace::Copy& copy = trace.copies[row];
        (copy.direction == trace::Direction::h2d ? turns.up : turns.down) += copy.span.duration();
        const auto during = [&](Nanos from, Nanos to) {
            const auto next =
                search_near(busy, last_found, [&](trace::Span time) { return time.end <= from; });
            return from < to && next != busy.end() && next->start < to;
        };
        if (during(copy.span.start + 2us, copy.span.end - 2us)) turns.overlapped += copy.span.duration();
        if (during(last_end, copy.span.start)) ++turns.rounds;
        last_end = copy.span.end;
        if (inquiry.subject.copies[row].is_blocking && !inquiry.subject.copies[row].wait)
            turns.blocked += inquiry.subject.copies[row].split.total();
    }
    for (const auto id : work.calls) {
        const trace::Call& call = trace.calls[id];
        if (call.kind == trace::CallKind::wait) turns.blocked += call.span.overlap(span);
    }
    return turns;
}

/// Whether what goes up is, as a rule, the very memory that has just come down: each round then needs the
/// last.
bool feeds_on_itself(const Inquiry& inquiry, const CopyGroup& group) {
    std::size_t uploads = 0;
    std::size_t fed = 0;
    trace::Address last_download = 0;
    for (const std::uint32_t row : group.rows) {
        const trace::Address address = inquiry.subject.copies[row].host_address;
        if (inquiry.trace.copies[row].direction == trace::Direction::d2h) {
            last_download = address;
        } else {
            ++uploads;
            fed += address != 0 && address == last_download ? 1U : 0U;
        }
    }
    return 2 * fed > uploads;
}

}  // namespace

void no_overlap(Inquiry& inquiry) {
    const auto& facts = inquiry.subject.copies;
    std::map<trace::Id<trace::Process>, CopyGroup> by_process;
    const auto could_overlap = [](const trace::Copy& copy, const CopyFacts& /*facts*/) {
        return copy.host_kind == trace::HostKind::pinned && copy.bytes > tiny_copy && copy.call;
    };
    for (const std::uint32_t row : inquiry.open_copies(could_overlap))
        by_process[facts[row].process].rows.push_back(row);

    CopyGroup guilty;
    Turns all;
    Nanos saving{};
    for (const auto& [process, group] : by_process) {
        const ProcessWork& work = inquiry.subject.work[process.index];
        trace::Span span{inquiry.trace.copies[group.rows.front()].span.start,
                         inquiry.trace.copies[group.rows.back()].span.end};
        // The last round's kernels may come after its copy.
        span.end += span.duration() / std::ssize(group.rows);
        const Turns turns = turns_in(inquiry, group, work, span);
        const Nanos copying = turns.up + turns.down;
        if (turns.rounds < 3 || turns.overlapped > copying / 5 || turns.kernels < copying / 20 ||
            feeds_on_itself(inquiry, group))
            continue;

        // A pipeline runs at the pace of its slowest stage, once it has filled; and the CPU can gain only
        // what it waited.
        const Nanos slowest = std::max(
            {turns.up, turns.down, turns.kernels, std::chrono::duration_cast<Nanos>(copying / duplex_gain)});
        const Nanos hidden = (copying + turns.kernels - slowest) * turns.rounds / (turns.rounds + 1);
        saving += std::max(0ns, std::min(hidden, turns.blocked - inquiry.gained() / std::ssize(by_process)));
        guilty.rows.insert(guilty.rows.end(), group.rows.begin(), group.rows.end());
        all.up += copying;
        all.kernels += turns.kernels;
    }
    if (guilty.rows.empty()) return;
    std::ranges::sort(guilty.rows);
    guilty.site = std::ranges::max(inquiry.by_site(guilty.rows), {}, [&](const CopyGroup& group) {
                      return inquiry.sums(group).bytes;
                  }).site;
    const GroupSums sum = inquiry.sums(guilty);
    Candidate candidate = inquiry.candidate("no-overlap", std::move(guilty));
    candidate.finding.summary = fmt::format(
        "{} of pinned memory take turns with the kernels, where they could run together.", sum.noun);
    candidate.finding.evidence = {
        fmt::format("The copies ran for {} and the kernels for {}, hardly ever at once.",
                    format_duration(all.up), format_duration(all.kernels)),
        "The saving holds if a round's data does not depend on the round before, which a trace cannot "
        "prove."};
    inquiry.report_if_it_matters(std::move(candidate), saving);
}

}  // namespace pinscope::analysis::check
