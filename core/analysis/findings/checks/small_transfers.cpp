#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {
namespace {

/// A few arguments that go up together are no loop over pieces.
constexpr std::size_t shortest_run = 4;
/// Fewer may be a program setting up.
constexpr std::size_t fewest_copies = 16;
/// Copies further apart than this may be waiting for their data.
constexpr Nanos longest_gap = std::chrono::microseconds(200);

/// A Python framework takes about this long to index an array and reach its copy. More between two is other
/// work.
constexpr Nanos most_dispatch = std::chrono::microseconds(20);

/// Tiny copies of one process and direction with no launch between them.
std::vector<std::vector<std::uint32_t>> runs_of(const FindingContext& context) {
    const auto& facts = context.subject.copies;
    auto rows = context.open_copies([](const trace::Copy& copy, const CopyFacts& it) {
        return copy.bytes <= tiny_copy && it.held.duration() > Nanos::zero();
    });
    trace::sort_by(rows,
                   [&](std::uint32_t row) { return std::pair(facts[row].process, facts[row].held.start); });
    std::vector<std::vector<std::uint32_t>> runs;
    std::vector<std::uint32_t> run;
    const auto close = [&] {
        if (run.size() >= shortest_run) runs.push_back(run);
        run.clear();
    };
    for (const std::uint32_t row : rows) {
        if (!run.empty()) {
            const std::uint32_t last = run.back();
            const ProcessWork& work = context.subject.work[facts[row].process.index];
            const trace::Span gap{facts[last].held.end, facts[row].held.start};
            const bool continues =
                facts[last].process == facts[row].process &&
                context.trace.copies[last].direction == context.trace.copies[row].direction &&
                !work.launched_in(gap) && work.programs_time(gap) <= longest_gap;
            if (!continues) close();
        }
        run.push_back(row);
    }
    close();
    return runs;
}

/// A run that spans lines is one cause. It goes to the line where it starts, unless another makes most of it.
trace::Id<trace::Site> site_of(const std::vector<std::uint32_t>& run, const std::vector<CopyFacts>& facts) {
    std::map<trace::Id<trace::Site>, std::size_t> counts;
    for (const std::uint32_t row : run) {
        if (2 * ++counts[facts[row].site] > run.size()) return facts[row].site;
    }
    return facts[run.front()].site;
}

/// The framework's way to each copy goes with the copy.
void cut_dispatch(const FindingContext& context, const std::vector<std::uint32_t>& run, Edits& edits) {
    const auto& facts = context.subject.copies;
    if (context.framework_of(facts[run.front()].stack) == trace::Framework::cpp) return;
    for (std::size_t at = 1; at < run.size(); ++at) {
        const auto thread = context.trace.calls[context.trace.copies[run[at]].call].thread;
        const trace::Span held = facts[run[at]].held;
        edits.cuts.push_back(
            {thread,
             {std::clamp(facts[run[at - 1]].held.end, held.start - most_dispatch, held.start), held.start}});
        if (const auto* wait = context.trace.calls.find(facts[run[at]].wait)) {
            const Nanos returned = context.trace.calls[context.trace.copies[run[at]].call].span.end;
            edits.cuts.push_back({thread,
                                  {std::clamp(returned, wait->span.start - most_dispatch, wait->span.start),
                                   wait->span.start}});
        }
    }
}

void find_small_transfers(FindingContext& context) {
    const auto& trace = context.trace;
    const auto& facts = context.subject.copies;
    std::map<trace::Id<trace::Site>, std::vector<std::vector<std::uint32_t>>> by_site;
    for (auto& run : runs_of(context)) by_site[site_of(run, facts)].push_back(std::move(run));

    std::vector<Candidate> candidates;
    for (const auto& [site, runs] : by_site) {
        CopyGroup group{.site = site};
        Edits edits;
        std::size_t adjacent = 0;
        for (const auto& run : runs) {
            const Bytes whole = context.sums({.rows = run}).bytes;
            for (std::size_t at = 0; at < run.size(); ++at) {
                group.rows.push_back(run[at]);
                edits.copies.push_back({.copy = run[at]});
                if (at > 0 && facts[run[at]].host_address ==
                                  facts[run[at - 1]].host_address + trace.copies[run[at - 1]].bytes.count)
                    ++adjacent;
            }
            cut_dispatch(context, run, edits);
            edits.copies.back() = context.resized(run.back(), whole);
        }
        if (group.rows.size() < fewest_copies) continue;
        const GroupSums sum = context.sums(group);
        Candidate& candidate =
            candidates.emplace_back(context.candidate("small-transfers", std::move(group)));
        candidate.edits = std::move(edits);
        candidate.finding.summary = {
            "back-to-back", {{"copies", sum.copies}, {"mean", sum.bytes / sum.count}, {"runs", runs.size()}}};
        const char* layout =
            10 * adjacent >= 9 * (sum.count - runs.size()) ? "pieces-adjacent" : "pieces-apart";
        if (facts[runs.front().front()].host_address == 0) layout = "pieces-not-placed";
        candidate.finding.evidence = {{"held-to-move", {{"held", sum.held.total()}, {"bytes", sum.bytes}}},
                                      {layout}};
    }
    context.estimate_savings(std::move(candidates));
}

}  // namespace

Descriptor small_transfers() {
    return {.name = "small-transfers",
            .stage = Stage::join_copies,
            .find = find_small_transfers,
            .needs = {Capability::kernels, need::undisturbed_times},
            .needs_to_be_sure = {need::copy_calls, need::calls_of_tiny_copies},
            .lesson = "small-copies",
            .fix_changes_copies = true};
}

}  // namespace pinscope::analysis::check
