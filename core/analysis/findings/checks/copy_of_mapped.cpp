#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {
namespace {

void find_copy_of_mapped(FindingContext& context) {
    // Libraries map small blocks for flags of their own, and those say nothing of what the user meant.
    const auto is_meant_for_zero_copy = [&](const trace::Copy& /*copy*/, const CopyFacts& facts) {
        if (facts.flavour != trace::Flavour::mapped || !context.subject.site_of(facts.block)) return false;
        const auto framework = context.trace.code.framework_of(
            context.trace.stack_of(context.trace.blocks[facts.block].pinned_by));
        return framework != trace::Framework::jax && framework != trace::Framework::pytorch;
    };
    for (const CopyGroup& group : context.by_site(context.open_copies(is_meant_for_zero_copy))) {
        const GroupSums sum = context.sums(group);
        Finding finding = context.finding("copy-of-mapped", group);
        finding.summary = {"mapped-but-copied", {{"copies", sum.copies}}};
        finding.evidence = {
            {"asked-for-mapped",
             {{"line", finding.allocation_site}, {"bytes", sum.bytes}, {"time", sum.device_time}}},
            {"zero-copy-has-no-saving"}};
        context.report(std::move(finding), group);
    }
}

}  // namespace

Descriptor copy_of_mapped() {
    return {.name = "copy-of-mapped",
            .stage = Stage::use_as_intended,
            .find = find_copy_of_mapped,
            .needs = {Capability::kernels, Capability::host_addresses},
            .lesson = "zero-copy"};
}

}  // namespace pinscope::analysis::check
