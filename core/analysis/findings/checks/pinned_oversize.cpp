#include <bit>

#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {
namespace {

/// Less may be headroom that the program means to have.
constexpr double least_idle_share = 1.0 / 3;
/// Less locked RAM harms no machine.
constexpr Bytes least_idle = 32_MiB;

void find_pinned_oversize(FindingContext& context) {
    for (const LedgerRow& row : context.ledger.rows) {
        Bytes locked;
        Bytes used;
        for (const auto block : row.blocks) {
            if (context.ledger.used[block.index] == 0_B) continue;
            locked += context.trace.blocks[block].bytes;
            used += context.ledger.used[block.index];
        }
        // Blocks that follow one another waste only what is locked at one time.
        const double idle_share = locked > used ? (locked - used).as_double() / locked.as_double() : 0;
        const Bytes idle{static_cast<std::uint64_t>(idle_share * std::min(locked, row.peak).as_double())};
        if (idle_share < least_idle_share || idle < least_idle) continue;

        Finding finding = context.finding("pinned-oversize", row);
        finding.summary = {"locked-and-idle", {{"bytes", idle}}};
        finding.evidence = {
            {"touched-of-locked", {{"touched", used}, {"locked", locked}, {"peak", context.ledger.peak}}}};
        if (std::ranges::all_of(
                row.blocks,
                [&](auto block) { return std::has_single_bit(context.trace.blocks[block].bytes.count); }) &&
            finding.framework != trace::Framework::cpp) {
            finding.evidence.push_back({"rounded-up-by-a-pool"});
        }
        context.report(std::move(finding));
    }
}

}  // namespace

Descriptor pinned_oversize() {
    return {.name = "pinned-oversize",
            .stage = Stage::lock_less,
            .find = find_pinned_oversize,
            .needs = {need::every_use},
            .lesson = "cost-of-pinning"};
}

}  // namespace pinscope::analysis::check
