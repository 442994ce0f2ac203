#include "core/analysis/findings/checks.hpp"

namespace pinscope::analysis::check {

void hidden_staging(Inquiry& inquiry) {
    const auto& all = inquiry.schedule.staging;
    std::vector<std::uint32_t> rows;
    for (const Staging& staging : all) {
        if (inquiry.is_open(staging.copy)) rows.push_back(staging.copy);
    }
    std::vector<Candidate> candidates;
    for (CopyGroup& group : inquiry.by_site(rows)) {
        const GroupSums sum = inquiry.sums(group);
        Candidate& candidate = candidates.emplace_back(inquiry.candidate("hidden-staging", std::move(group)));
        Nanos on_the_cpu{};
        std::vector<Cut> spans;
        for (const std::uint32_t row : candidate.copies.rows) {
            const Staging& staging = *std::ranges::lower_bound(all, row, {}, &Staging::copy);
            const trace::Span copy = inquiry.trace.copies[row].span;
            on_the_cpu += staging.span.duration();
            candidate.edits.cuts.push_back({staging.thread, staging.span});
            spans.push_back(
                {staging.thread,
                 {std::min(staging.span.start, copy.start), std::max(staging.span.end, copy.end)}});
        }
        candidate.stretch = inquiry.stretch_of(spans);
        candidate.finding.summary = fmt::format(
            "{} passes {} ({}) through a pinned buffer of its own, with a CPU copy that no trace shows.",
            trace::name(candidate.finding.framework), sum.noun, format_bytes(sum.bytes));
        candidate.finding.evidence = {
            fmt::format("The GPU's part ran at {} GB/s. With the CPU's, inferred as {}, it is {} GB/s.",
                        format_number(gb_per_s(sum.bytes, sum.device_time).value_or(0)),
                        format_duration(on_the_cpu),
                        format_number(gb_per_s(sum.bytes, sum.device_time + on_the_cpu).value_or(0))),
            "The framework allocated the pinned block itself, inside the copying call or on its own thread."};
    }
    inquiry.weigh(std::move(candidates));
}

}  // namespace pinscope::analysis::check
