#include "core/analysis/findings/checks.hpp"

namespace pinscope::analysis::check {
namespace {

/// Finds the pageable line that moved the most in copies that would have fitted a block.
class StandIns {
public:
    using Line = std::pair<Bytes, trace::Id<trace::Site>>;

    explicit StandIns(const Inquiry& inquiry) {
        std::vector<Line> copies;
        for (std::size_t at = 0; at < inquiry.trace.copies.size(); ++at) {
            const trace::Copy& copy = inquiry.trace.copies[at];
            if (copy.host_kind == trace::HostKind::pageable && copy.bytes > tiny_copy)
                copies.emplace_back(copy.bytes, inquiry.subject.copies[at].site);
        }
        trace::sort_by(copies, &Line::first);
        Line most;
        for (const auto& [bytes, site] : copies) {
            auto& sums = by_site_[site];
            const Bytes sum = (sums.empty() ? 0_B : sums.rbegin()->second) + bytes;
            sums[bytes] = sum;
            if (sum > most.first) most = {sum, site};
            most_up_to_[bytes] = most;
        }
    }

    /// The preferred line, if it has any such copy.
    [[nodiscard]] std::optional<Line> for_block(Bytes size,
                                                std::optional<trace::Id<trace::Site>> preferred) const {
        if (const auto sums = preferred ? by_site_.find(*preferred) : by_site_.end();
            sums != by_site_.end()) {
            if (const auto above = sums->second.upper_bound(size); above != sums->second.begin())
                return Line{std::prev(above)->second, *preferred};
        }
        const auto above = most_up_to_.upper_bound(size);
        return above != most_up_to_.begin() ? std::optional(std::prev(above)->second) : std::nullopt;
    }

private:
    std::map<trace::Id<trace::Site>, std::map<Bytes, Bytes>> by_site_;  ///< Bytes in copies up to each size.
    std::map<Bytes, Line> most_up_to_;
};

}  // namespace

void pinned_unused(Inquiry& inquiry) {
    if (!why_use_is_unknown(inquiry.subject.recording).empty()) return;
    std::optional<StandIns> stand_ins;
    std::map<trace::Id<trace::Site>, trace::Id<trace::Site>> linked;
    for (const Finding& finding : inquiry.findings.found)
        linked.try_emplace(finding.allocation_site, finding.site);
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
        const Bytes largest =
            inquiry.trace
                .blocks[std::ranges::max(row.blocks, {},
                                         [&](auto block) { return inquiry.trace.blocks[block].bytes; })]
                .bytes;
        if (!stand_ins) stand_ins.emplace(inquiry);
        if (const auto line = stand_ins->for_block(
                largest, linked.contains(row.site) ? std::optional(linked[row.site]) : std::nullopt)) {
            const auto [bytes, site] = *line;
            finding.evidence.push_back(fmt::format("In its place, {} copied {} through pageable memory.",
                                                   inquiry.label(site), format_bytes(bytes)));
            finding.related_sites = {site};
        }
        inquiry.report(std::move(finding));
    }
}

}  // namespace pinscope::analysis::check
