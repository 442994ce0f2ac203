#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {
namespace {

/// Longer rows fill the link's packets, so a slow copy of them has another cause.
constexpr Bytes longest_narrow_row = 512_B;
/// With fewer, the copy's time is that of making it.
constexpr std::uint64_t fewest_rows = 1024;
/// A copy must take so many times as long as a flat one of its bytes. Less is within what a busy host does to
/// any copy.
constexpr int least_slowdown = 3;

Nanos time_if_flat(const CostModel& costs, const trace::Copy& copy) {
    return copy.host_kind == trace::HostKind::pageable ? costs.pageable_copy(copy.direction, copy.bytes)
                                                       : costs.pinned_copy(copy.direction, copy.bytes);
}

/// A fix sends the gaps too, or has the CPU gather whole cache lines, which it does no faster than the link.
Bytes least_to_move(const trace::Trace& trace, const trace::Copy& copy) {
    constexpr Bytes cache_line = 64_B;
    const Bytes width = shape_with_gaps(trace, copy)->width;
    const Bytes gathered = std::max(width, cache_line) * (copy.bytes.count / width.count);
    return std::min(gathered, trace.requests[copy.request].reach);
}

/// The driver may gather a pageable copy's rows before its record begins.
Nanos time_taken(const trace::Copy& copy, const CopyFacts& facts) {
    return std::max(copy.span.duration(), facts.split.total() - facts.split.waiting);
}

void find_narrow_rows(FindingContext& context) {
    const auto& trace = context.trace;
    const CostModel& costs = context.subject.costs;
    const auto is_narrow = [&](const trace::Copy& copy, const CopyFacts& /*facts*/) {
        const auto* shape = shape_with_gaps(trace, copy);
        return shape != nullptr && shape->width > 0_B && shape->width <= longest_narrow_row &&
               copy.bytes.count / shape->width.count >= fewest_rows;
    };
    std::vector<Candidate> candidates;
    for (CopyGroup& group : context.by_site(context.open_copies(is_narrow))) {
        Nanos taken{};
        Nanos flat{};
        std::size_t crawling = 0;
        Edits edits;
        for (const std::uint32_t row : group.rows) {
            const trace::Copy& copy = trace.copies[row];
            const Nanos own = time_taken(copy, context.subject.copies[row]);
            const Nanos if_flat = time_if_flat(costs, copy);
            taken += own;
            flat += if_flat;
            crawling += own > least_slowdown * if_flat ? 1U : 0U;
            edits.copies.push_back(context.resized(row, least_to_move(trace, copy)));
        }
        if (2 * crawling <= group.rows.size()) continue;
        const GroupSums sum = context.sums(group);
        const trace::Copy& largest = trace.copies[std::ranges::max(
            group.rows, {}, [&](std::uint32_t row) { return trace.copies[row].bytes; })];
        const trace::CopyShape& shape = *shape_with_gaps(trace, largest);
        const bool is_upload = largest.direction == trace::Direction::h2d;
        const Bytes host_pitch = is_upload ? shape.source_pitch : shape.destination_pitch;

        Candidate& candidate = candidates.emplace_back(context.candidate("narrow-rows", std::move(group)));
        candidate.edits = std::move(edits);
        candidate.limit = UnseenLimit::fix_work;
        candidate.finding.summary = {
            "rows-crawl", {{"copies", sum.copies}, {"width", shape.width}, {"rate", Rate{sum.bytes, taken}}}};
        candidate.finding.evidence = {{"rows-against-flat",
                                       {{"rows", largest.bytes.count / shape.width.count},
                                        {"bytes", sum.bytes},
                                        {"time", taken},
                                        {"if_flat", flat}}},
                                      host_pitch > shape.width
                                          ? Statement{"rows-apart-on-the-host", {{"pitch", host_pitch}}}
                                          : Statement{"rows-apart-on-the-gpu"}};
    }
    context.estimate_savings(std::move(candidates));
}

}  // namespace

Descriptor narrow_rows() {
    return {.name = "narrow-rows",
            .stage = Stage::reshape,
            .find = find_narrow_rows,
            .needs = {Capability::kernels, Capability::copy_shapes, need::undisturbed_times},
            .lesson = "cost-of-pinning"};
}

}  // namespace pinscope::analysis::check
