#include <bit>

#include "core/analysis/findings/checks.hpp"

namespace pinscope::analysis::check {

void pinned_oversize(Inquiry& inquiry) {
    if (!why_use_is_unknown(inquiry.subject.recording).empty()) return;
    for (const LedgerRow& row : inquiry.ledger.rows) {
        Bytes locked;
        Bytes used;
        for (const auto block : row.blocks) {
            if (inquiry.ledger.used[block.index] == 0_B) continue;
            locked += inquiry.trace.blocks[block].bytes;
            used += inquiry.ledger.used[block.index];
        }
        // Blocks that follow one another waste only what is locked at one time.
        const double idle_share = locked > used ? (locked - used).as_double() / locked.as_double() : 0;
        const Bytes idle{static_cast<std::uint64_t>(idle_share * std::min(locked, row.peak).as_double())};
        if (3 * idle_share < 1 || idle < 32_MiB) continue;

        Finding finding = inquiry.finding("pinned-oversize", row);
        finding.summary = fmt::format("{} of the RAM that is locked here is never used.", format_bytes(idle));
        finding.evidence = {fmt::format("Copies touched {} of {}. The program locked at most {} in all.",
                                        format_bytes(used), format_bytes(locked),
                                        format_bytes(inquiry.ledger.peak))};
        if (std::ranges::all_of(
                row.blocks,
                [&](auto block) { return std::has_single_bit(inquiry.trace.blocks[block].bytes.count); }) &&
            finding.framework != trace::Framework::cpp) {
            finding.evidence.emplace_back(
                "Every block is a power of two, as when a pool rounds requests up.");
        }
        inquiry.report(std::move(finding));
    }
}

}  // namespace pinscope::analysis::check
