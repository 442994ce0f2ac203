#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {
namespace {

/// Finds the pageable line that moved the most in copies that would have fitted a block.
class StandIns {
public:
    using Line = std::pair<Bytes, trace::Id<trace::Site>>;

    explicit StandIns(const FindingContext& context) {
        std::vector<Line> copies;
        for (std::size_t at = 0; at < context.trace.copies.size(); ++at) {
            const trace::Copy& copy = context.trace.copies[at];
            if (copy.host_kind == trace::HostKind::pageable && copy.bytes > tiny_copy)
                copies.emplace_back(copy.bytes, context.subject.copies[at].site);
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

void find_pinned_unused(FindingContext& context) {
    std::optional<StandIns> stand_ins;
    std::map<trace::Id<trace::Site>, trace::Id<trace::Site>> linked;
    for (const Finding& finding : context.findings.found)
        linked.try_emplace(finding.allocation_site, finding.site);
    for (const LedgerRow& row : context.ledger.rows) {
        Bytes unused;
        std::uint64_t count = 0;
        for (const auto block : row.blocks) {
            if (!is_sizeable_and_unused(context, block)) continue;
            unused += context.trace.blocks[block].bytes;
            ++count;
        }
        // A pool's spare blocks, or a loader's last batches, are not a mistake of their line.
        if (unused <= row.bytes / 2) continue;

        Finding finding = context.finding("pinned-unused", row);
        finding.summary = {"never-reached-the-gpu", {{"blocks", count}, {"bytes", unused}}};
        finding.evidence = {{"time-of-pinning", {{"time", row.pinning_time}}}};
        const Bytes largest =
            context.trace
                .blocks[std::ranges::max(row.blocks, {},
                                         [&](auto block) { return context.trace.blocks[block].bytes; })]
                .bytes;
        if (!stand_ins) stand_ins.emplace(context);
        if (const auto line = stand_ins->for_block(
                largest, linked.contains(row.site) ? std::optional(linked[row.site]) : std::nullopt)) {
            const auto [bytes, site] = *line;
            finding.evidence.push_back({"copied-in-its-place", {{"line", site}, {"bytes", bytes}}});
            finding.related_sites = {site};
        }
        context.report(std::move(finding));
    }
}

}  // namespace

Descriptor pinned_unused() {
    return {.name = "pinned-unused",
            .stage = Stage::lock_less,
            .find = find_pinned_unused,
            .needs = {need::every_use},
            .lesson = "still-pageable"};
}

}  // namespace pinscope::analysis::check
