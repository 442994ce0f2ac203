#include "core/analysis/breakdown.hpp"

#include "core/analysis/host_causes.hpp"

namespace pinscope::analysis {
namespace {

/// Of rows that are in order and apart.
template <class Row>
std::span<const Row> overlapping(const std::vector<Row>& rows, trace::Span span) {
    const auto first =
        std::ranges::partition_point(rows, [&](const Row& it) { return it.span.end <= span.start; });
    return {first,
            std::partition_point(first, rows.end(), [&](const Row& it) { return it.span.start < span.end; })};
}

void add_budget_within(Breakdown& part, const RecordingAnalysis& recording, trace::Span range) {
    const CriticalPath& path = *recording.budget->path;
    TimeParts parts;
    for (const auto& run : runs_in(path, range)) parts[run.part] += run.span.overlap(range);
    if (parts.total() > Nanos::zero()) part.parts = parts;
    const auto whole = overlapping(path.host, range);
    std::vector<PathPiece> pieces(whole.begin(), whole.end());
    for (PathPiece& piece : pieces)
        piece.span = {std::max(piece.span.start, range.start), std::min(piece.span.end, range.end)};
    part.host = host_causes(recording.trace(), *recording.activity, pieces);
}

}  // namespace

std::span<const CriticalPath::Run> runs_in(const CriticalPath& path, trace::Span span) {
    return overlapping(path.runs, span);
}

Breakdown break_down(const RecordingAnalysis& recording, std::optional<trace::Span> range) {
    Breakdown part{range};
    if (range) {
        // What begins as the range ends is the next one's.
        const trace::Span starts{range->start, range->end - Nanos(1)};
        part.totals.add(recording.trace(), starts);
        part.sites = site_table(*recording.subject, recording.staging, starts);
        if (recording.kernels) part.kernels = kernels_by_name(recording.trace(), starts);
        if (recording.gaps) part.gaps = gaps_by_site(*recording.subject, *recording.activity, *range);
        if (recording.budget) add_budget_within(part, recording, *range);
        range = starts;
    } else {
        part.totals = recording.totals;
        part.sites = recording.sites;
        part.kernels = recording.kernels;
        part.gaps = recording.gaps;
        if (recording.budget)
            std::tie(part.parts, part.host) = std::tie(recording.budget->parts, recording.budget->host);
    }
    part.lines = line_costs(
        recording, part.gaps ? std::span<const GapRow>(*part.gaps) : std::span<const GapRow>(), range);
    return part;
}

}  // namespace pinscope::analysis
