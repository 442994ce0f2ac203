#include "core/analysis/findings/checks.hpp"

namespace pinscope::analysis::check {

void pinned_unused(Inquiry& inquiry) {
    if (!why_use_is_unknown(inquiry.subject.recording).empty()) return;
    for (const LedgerRow& row : inquiry.ledger.rows) {
        Bytes unused;
        std::uint64_t count = 0;
        for (const auto block : row.blocks) {
            if (!is_sizeable_and_unused(inquiry, block)) continue;
            unused += inquiry.trace.blocks[block].bytes;
            ++count;
        }
        // A pool's spare blocks, or a loader's last batches, are not a mistake of their line.
        if (unused <= row.bytes / 2) continue;

        Finding finding = inquiry.finding("pinned-unused", row);
        finding.summary = fmt::format(
            "{} pinned here ({}) never reached the GPU: no copy touched it, and no kernel was given it.",
            counted(count, "block", "blocks"), format_bytes(unused));
        finding.evidence = {fmt::format("Pinning and unpinning took {}.", format_duration(row.pinning_time))};
        // The pageable line that moved the most, among those whose copies would fit.
        const Bytes largest =
            inquiry.trace
                .blocks[std::ranges::max(row.blocks, {},
                                         [&](auto block) { return inquiry.trace.blocks[block].bytes; })]
                .bytes;
        std::map<trace::Id<trace::Site>, Bytes> stand_ins;
        for (std::size_t at = 0; at < inquiry.trace.copies.size(); ++at) {
            const trace::Copy& copy = inquiry.trace.copies[at];
            if (copy.host_kind == trace::HostKind::pageable && copy.bytes > tiny_copy &&
                copy.bytes <= largest)
                stand_ins[inquiry.subject.copies[at].site] += copy.bytes;
        }
        const auto linked = std::ranges::find(inquiry.findings.found, row.site, &Finding::allocation_site);
        if (linked != inquiry.findings.found.end() && stand_ins.contains(linked->site))
            std::erase_if(stand_ins, [&](const auto& entry) { return entry.first != linked->site; });
        if (!stand_ins.empty()) {
            const auto [site, bytes] =
                *std::ranges::max_element(stand_ins, {}, [](const auto& entry) { return entry.second; });
            finding.evidence.push_back(fmt::format("In its place, {} copied {} through pageable memory.",
                                                   inquiry.label(site), format_bytes(bytes)));
            finding.related_sites = {site};
        }
        inquiry.report(std::move(finding));
    }
}

}  // namespace pinscope::analysis::check
