#include "core/analysis/findings/checks.hpp"
#include "core/analysis/recording_cost.hpp"

namespace pinscope::analysis::check {
namespace {

/// What the kernel or the asynchronous copy that takes a read's place would cost the CPU.
Nanos usual_launch_time(const Subject& subject) {
    const auto& calls = subject.trace().calls;
    const auto tracing = tracing_time_by_call(subject);
    std::vector<Nanos> times;
    for (const auto& call : calls) {
        if (call.kind == trace::CallKind::launch && times.size() < 10'000)
            times.push_back(call.span.duration() -
                            (tracing.empty() ? Nanos::zero() : tracing[calls.id_of(call).index]));
    }
    return times.empty() ? Nanos::zero() : lab::summarise(std::move(times)).median;
}

}  // namespace

void sync_readback(Inquiry& inquiry) {
    const auto& facts = inquiry.subject.copies;
    const auto stalls = [](const trace::Copy& copy, const CopyFacts& it) {
        // CUDA says only that such a call may wait, so the trace must show that it did.
        const bool cannot_be_async = copy.host_kind == trace::HostKind::pageable &&
                                     copy.direction == trace::Direction::d2h && copy.call &&
                                     it.held.end + clock_error >= copy.span.end;
        return copy.bytes <= tiny_copy && (it.is_blocking || cannot_be_async);
    };
    std::optional<Nanos> stand_in;  // Takes two passes over the calls, so only once a loop blocks.
    std::vector<Candidate> candidates;
    for (CopyGroup& group : inquiry.by_site(inquiry.open_copies(stalls))) {
        std::map<trace::Id<trace::Process>, Nanos> last_end;
        std::size_t between_kernels = 0;
        for (const std::uint32_t row : group.rows) {
            const auto [last, is_first] = last_end.try_emplace(facts[row].process);
            if (!is_first && inquiry.subject.work[facts[row].process.index].launched_in(
                                 {last->second, facts[row].held.start}))
                ++between_kernels;
            last->second = facts[row].held.end;
        }
        if (between_kernels + 1 < fewest_in_a_loop) continue;

        if (!stand_in) stand_in = usual_launch_time(inquiry.subject);
        const GroupSums sum = inquiry.sums(group);
        Candidate& candidate = candidates.emplace_back(inquiry.candidate("sync-readback", std::move(group)));
        candidate.edits.copies.reserve(sum.count);
        // The last one stays: the program needs its result in the end.
        for (const std::uint32_t row : std::span(candidate.copies.rows).first(sum.count - 1)) {
            const bool is_upload = inquiry.trace.copies[row].direction == trace::Direction::h2d;
            candidate.edits.copies.push_back(
                {.copy = row,
                 .device_time = is_upload ? inquiry.trace.copies[row].span.duration() : Nanos::zero(),
                 .call_time = *stand_in});
        }
        candidate.replacements = *stand_in * std::ssize(candidate.edits.copies);
        candidate.finding.summary =
            fmt::format("{} of at most {} block in a loop, so the GPU runs dry each time.", sum.noun,
                        format_bytes(sum.largest));
        candidate.finding.evidence = {
            fmt::format("They held the CPU for {}, of which {} went on waiting for earlier GPU work.",
                        format_duration(sum.held.total()), format_duration(sum.held.waiting))};
    }
    inquiry.weigh(std::move(candidates));
}

}  // namespace pinscope::analysis::check
