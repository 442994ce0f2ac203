#include "core/analysis/findings/checks.hpp"

namespace pinscope::analysis::check {

void copy_of_mapped(Inquiry& inquiry) {
    // Libraries map small blocks for flags of their own, and those say nothing of what the user meant.
    const auto is_meant_for_zero_copy = [&](const trace::Copy& /*copy*/, const CopyFacts& facts) {
        if (facts.flavour != trace::Flavour::mapped || !inquiry.subject.site_of(facts.block)) return false;
        const auto framework = inquiry.trace.code.framework_of(
            inquiry.trace.stack_of(inquiry.trace.blocks[facts.block].pinned_by));
        return framework != trace::Framework::jax && framework != trace::Framework::pytorch;
    };
    for (const CopyGroup& group : inquiry.by_site(inquiry.open_copies(is_meant_for_zero_copy))) {
        const GroupSums sum = inquiry.sums(group);
        Finding finding = inquiry.finding("copy-of-mapped", group);
        finding.summary =
            fmt::format("A buffer that was allocated for zero-copy is copied anyway, in {}.", sum.noun);
        finding.evidence = {fmt::format("{} asked for mapped memory. The copies moved {} in {}.",
                                        inquiry.label(finding.allocation_site), format_bytes(sum.bytes),
                                        format_duration(sum.device_time)),
                            "No saving is given: zero-copy moves that time into the kernel, and wins only if "
                            "each value is touched once."};
        inquiry.report(std::move(finding), group);
    }
}

}  // namespace pinscope::analysis::check
