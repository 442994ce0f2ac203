#include "core/analysis/chunk_comparer.hpp"
#include "core/analysis/findings/same_data.hpp"

namespace pinscope::analysis::check {
namespace {

/// The changes have to be gathered and sent with their places, which pays only if they are few.
constexpr double least_unchanged = 0.8;
/// With fewer uploads that changed a little, the line's fault is duplicate-transfer, if it has one.
constexpr std::size_t fewest_updates = 4;

void find_mostly_unchanged(FindingContext& context) {
    const auto& trace = context.trace;
    const SameData& data = context.same_data();
    ChunkComparer comparer(trace);
    std::map<std::uint32_t, double> unchanged;
    std::vector<std::uint32_t> rows;
    std::map<std::pair<trace::Id<trace::Site>, Bytes>, std::vector<std::uint32_t>> firsts;
    for (const std::uint32_t row :
         context.open_copies([](const trace::Copy& copy, const CopyFacts& /*facts*/) {
             return copy.direction == trace::Direction::h2d;
         })) {
        const auto share = data.key_of(row)
                               ? comparer.unchanged_share(trace.copies[row], context.subject.copies[row])
                               : std::nullopt;
        if (!share) firsts[{context.subject.copies[row].site, trace.copies[row].bytes}].push_back(row);
        if (share >= least_unchanged) unchanged[rows.emplace_back(row)] = *share;
    }

    std::vector<Candidate> candidates;
    for (CopyGroup& group : context.by_site(rows)) {
        Edits edits;
        Bytes changed;
        std::size_t updates = 0;
        for (const std::uint32_t row : group.rows) {
            const Bytes part{
                static_cast<std::uint64_t>((1 - unchanged[row]) * trace.copies[row].bytes.as_double())};
            changed += part;
            updates += part > 0_B ? 1U : 0U;
            context.send_only(row, part, edits);
        }
        if (updates < fewest_updates) continue;
        const GroupSums sum = context.sums(group);
        Candidate& candidate =
            candidates.emplace_back(context.candidate("mostly-unchanged", std::move(group)));
        candidate.edits = std::move(edits);
        // The first upload stays, and needs no finding of its own.
        std::ranges::copy(firsts[{candidate.copies.site, sum.largest}],
                          std::back_inserter(candidate.copies.rows));
        candidate.limit = UnseenLimit::fix_work;
        candidate.finding.summary = {"little-changed",
                                     {{"copies", sum.copies},
                                      {"bytes", sum.bytes},
                                      {"changed_share", Share{changed.as_double() / sum.bytes.as_double()}}}};
        candidate.finding.evidence = {
            {"changed-pieces", {{"changed", changed / sum.count}, {"mean", sum.bytes / sum.count}}},
            {"gpus-copy-not-seen"}};
    }
    context.estimate_savings(std::move(candidates));
}

}  // namespace

Descriptor mostly_unchanged() {
    return {.name = "mostly-unchanged",
            .stage = Stage::send_changes,
            .find = find_mostly_unchanged,
            .needs = {Capability::fingerprints, Capability::chunk_hashes, need::undisturbed_times},
            .needs_to_be_sure = {need::comparable_uploads},
            .lesson = "when-mapped-wins",
            .fix_changes_copies = true};
}

}  // namespace pinscope::analysis::check
