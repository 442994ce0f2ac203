#include "core/analysis/findings/finding_context.hpp"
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

void find_sync_readback(FindingContext& context) {
    const auto& facts = context.subject.copies;
    const auto stalls = [](const trace::Copy& copy, const CopyFacts& it) {
        // CUDA says only that such a call may wait, so the trace must show that it did.
        const bool cannot_be_async = copy.host_kind == trace::HostKind::pageable &&
                                     copy.direction == trace::Direction::d2h && copy.call &&
                                     it.held.end + clock_error >= copy.span.end;
        return copy.bytes <= tiny_copy && (it.is_blocking || cannot_be_async);
    };
    std::optional<Nanos> stand_in;  // Takes two passes over the calls, so only once a loop blocks.
    std::vector<Candidate> candidates;
    for (CopyGroup& group : context.by_site(context.open_copies(stalls))) {
        std::map<trace::Id<trace::Process>, Nanos> last_end;
        std::size_t between_kernels = 0;
        for (const std::uint32_t row : group.rows) {
            const auto [last, is_first] = last_end.try_emplace(facts[row].process);
            if (!is_first && context.subject.work[facts[row].process.index].launched_in(
                                 {last->second, facts[row].held.start}))
                ++between_kernels;
            last->second = facts[row].held.end;
        }
        if (between_kernels + 1 < fewest_in_a_loop) continue;

        if (!stand_in) stand_in = usual_launch_time(context.subject);
        const GroupSums sum = context.sums(group);
        Candidate& candidate = candidates.emplace_back(context.candidate("sync-readback", std::move(group)));
        candidate.edits.copies.reserve(sum.count);
        // The last one stays: the program needs its result in the end.
        for (const std::uint32_t row : std::span(candidate.copies.rows).first(sum.count - 1)) {
            const bool is_upload = context.trace.copies[row].direction == trace::Direction::h2d;
            candidate.edits.copies.push_back(
                {.copy = row,
                 .device_time = is_upload ? context.trace.copies[row].span.duration() : Nanos::zero(),
                 .call_time = *stand_in});
        }
        candidate.replacements = *stand_in * std::ssize(candidate.edits.copies);
        candidate.finding.summary = {"block-in-a-loop", {{"copies", sum.copies}, {"largest", sum.largest}}};
        candidate.finding.evidence = {
            {"held-and-waiting", {{"held", sum.held.total()}, {"waiting", sum.held.waiting}}}};
    }
    context.estimate_savings(std::move(candidates));
}

}  // namespace

Descriptor sync_readback() {
    return {.name = "sync-readback",
            .stage = Stage::stop_waiting,
            .find = find_sync_readback,
            .needs = {Capability::kernels, need::undisturbed_times},
            .needs_to_be_sure = {need::copy_calls, need::calls_of_tiny_copies},
            .lesson = "small-copies"};
}

}  // namespace pinscope::analysis::check
