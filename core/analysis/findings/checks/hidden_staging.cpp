#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {
namespace {

void find_hidden_staging(FindingContext& context) {
    const auto& all = context.schedule.staging;
    std::vector<std::uint32_t> rows;
    for (const Staging& staging : all) {
        if (context.is_open(staging.copy)) rows.push_back(staging.copy);
    }
    std::vector<Candidate> candidates;
    for (CopyGroup& group : context.by_site(rows)) {
        const GroupSums sum = context.sums(group);
        Candidate& candidate = candidates.emplace_back(context.candidate("hidden-staging", std::move(group)));
        Nanos on_the_cpu{};
        std::vector<Cut> spans;
        for (const std::uint32_t row : candidate.copies.rows) {
            const Staging& staging = *context.staging_of(row);
            const trace::Span copy = context.trace.copies[row].span;
            on_the_cpu += staging.span.duration();
            candidate.edits.cuts.push_back({staging.thread, staging.span});
            spans.push_back(
                {staging.thread,
                 {std::min(staging.span.start, copy.start), std::max(staging.span.end, copy.end)}});
        }
        // What made the buffer may have the setting that helps, as a data loader does.
        const auto block = context.subject.copies[candidate.copies.rows.front()].block;
        if (const auto made = context.trace.stack_of(context.trace.blocks[block].pinned_by);
            made && made != candidate.finding.stack)
            candidate.finding.other_stacks.push_back(made);
        candidate.stretch = context.stretch_of(spans);
        candidate.finding.summary = {"staged-by-framework",
                                     {{"framework", std::string(trace::name(candidate.finding.framework))},
                                      {"copies", sum.copies},
                                      {"bytes", sum.bytes}}};
        candidate.finding.evidence = {{"rate-with-staging",
                                       {{"on_the_gpu", Rate{sum.bytes, sum.device_time}},
                                        {"staging", on_the_cpu},
                                        {"in_all", Rate{sum.bytes, sum.device_time + on_the_cpu}}}},
                                      {"framework-made-the-block"}};
    }
    context.estimate_savings(std::move(candidates));
}

}  // namespace

Descriptor hidden_staging() {
    return {.name = "hidden-staging",
            .stage = Stage::spare_the_host,
            .find = find_hidden_staging,
            .needs = {Capability::kernels, Capability::host_addresses, need::undisturbed_times},
            .lesson = "still-pageable"};
}

}  // namespace pinscope::analysis::check
