#include "core/analysis/coverage.hpp"
#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {
namespace {

/// An imported trace's site is a whole function, whose uploads and downloads need have nothing in common.
std::vector<CopyGroup> staged_groups(const FindingContext& context) {
    const bool has_exact_lines = context.subject.recording.has(Capability::host_addresses);
    std::vector<std::uint32_t> rows;
    std::vector<std::uint32_t> apart;
    for (const Staging& staging : context.schedule.staging) {
        const bool is_upload = context.trace.copies[staging.copy].direction == trace::Direction::h2d;
        if (context.is_open(staging.copy))
            (has_exact_lines || is_upload ? rows : apart).push_back(staging.copy);
    }
    auto groups = context.by_site(rows);
    std::ranges::move(context.by_site(apart), std::back_inserter(groups));
    return groups;
}

void find_hidden_staging(FindingContext& context) {
    std::vector<Candidate> candidates;
    for (CopyGroup& group : staged_groups(context)) {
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
        if (const auto made = block ? context.trace.stack_of(context.trace.blocks[block].pinned_by)
                                    : trace::Id<trace::Stack>{};
            made && made != candidate.finding.stack)
            candidate.finding.other_stacks.push_back(made);
        candidate.stretch = context.stretch_of(spans);
        // With no block to go by, it is known from a profiler that timed it.
        candidate.finding.summary = {block ? "staged-by-framework" : "seen-staged-by-framework",
                                     {{"framework", std::string(trace::name(candidate.finding.framework))},
                                      {"copies", sum.copies},
                                      {"bytes", sum.bytes}}};
        candidate.finding.evidence = {{block ? "rate-with-staging" : "rate-with-timed-staging",
                                       {{"on_the_gpu", Rate{sum.bytes, sum.device_time}},
                                        {"staging", on_the_cpu},
                                        {"in_all", Rate{sum.bytes, sum.device_time + on_the_cpu}}}}};
        if (block) candidate.finding.evidence.push_back({"framework-made-the-block"});
    }
    context.estimate_savings(std::move(candidates));
}

std::optional<Statement> blocks_or_timed_staging(const FindingContext& context) {
    if (context.subject.recording.has(Capability::host_addresses) || !context.schedule.staging.empty())
        return std::nullopt;
    return Statement{"lacks-host-addresses"};
}

std::optional<Statement> makers_of_blocks(const FindingContext& context) {
    const std::uint64_t copies = copies_of_earlier_blocks(context.subject.recording);
    return copies > 0 ? std::optional(Statement{"pinned-before-block", {{"copies", copies}}}) : std::nullopt;
}

}  // namespace

Descriptor hidden_staging() {
    return {.name = "hidden-staging",
            .stage = Stage::spare_the_host,
            .find = find_hidden_staging,
            .needs = {Capability::kernels, blocks_or_timed_staging, need::undisturbed_times},
            .needs_to_be_sure = {makers_of_blocks},
            .lesson = "still-pageable"};
}

}  // namespace pinscope::analysis::check
