#include <set>

#include "core/analysis/findings/block_reuse.hpp"
#include "core/analysis/findings/catalog.hpp"
#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {
namespace {

using Blocks = std::vector<const trace::DeviceBlock*>;

/// Allocating is worth a word in another finding from one part in so many of its saving.
constexpr int mentioned_part = 20;

/// Blocks that earlier ones, kept, could have stood in for.
struct Churn {
    Blocks blocks;
    trace::Span span;
    std::vector<trace::Id<trace::Site>> sites;
    trace::Id<trace::Call> first_copied{};  ///< The allocation of the first block that a transfer touched.
};

/// By line, for those that do it in a loop. A pool's blocks, which are freed with no wait, cost next to
/// nothing.
std::map<trace::Id<trace::Site>, Blocks> needless_device_blocks(const trace::Trace& trace) {
    std::map<std::pair<trace::Id<trace::Process>, trace::Id<trace::Site>>, BlockPool> pools;
    std::map<trace::Id<trace::Site>, Blocks> by_site;
    for (const trace::DeviceBlock& block : trace.device_blocks) {
        if (!block.allocated_by || !block.freed_by ||
            trace.calls[block.freed_by].kind != trace::CallKind::free)
            continue;
        const auto site = trace.site_of(block.allocated_by);
        if (pools[{trace.process_of(trace.calls[block.allocated_by]), site}].could_serve(
                trace, block.bytes, block.allocated_by, block.freed_by))
            by_site[site].push_back(&block);
    }
    std::erase_if(by_site, [](const auto& line) { return line.second.size() + 1 < fewest_in_a_loop; });
    return by_site;
}

/// When each address on the GPU was an end of a copy between it and the host.
class TransferEnds {
public:
    explicit TransferEnds(const FindingContext& context) {
        for (std::size_t row = 0; row < context.trace.copies.size(); ++row) {
            const trace::Copy& copy = context.trace.copies[row];
            if (!crosses_link(copy) || !copy.request) continue;
            const trace::CopyRequest& request = context.trace.requests[copy.request];
            const CopyFacts& facts = context.subject.copies[row];
            times_[{facts.process,
                    copy.direction == trace::Direction::h2d ? request.destination : request.source}]
                .insert(facts.held.start);
        }
    }

    [[nodiscard]] bool touch(const trace::Trace& trace, const trace::DeviceBlock& block) const {
        const trace::Call& allocation = trace.calls[block.allocated_by];
        const auto process = trace.process_of(allocation);
        return std::any_of(
            times_.lower_bound({process, block.address}),
            times_.lower_bound({process, block.address + block.bytes.count}), [&](const auto& end) {
                const auto next = end.second.lower_bound(allocation.span.start);
                return next != end.second.end() && *next < trace.calls[block.freed_by].span.start;
            });
    }

private:
    std::map<std::pair<trace::Id<trace::Process>, trace::Address>, std::set<Nanos>> times_;
};

std::vector<Cut> allocating_and_freeing(const FindingContext& context, const Blocks& blocks) {
    std::vector<Cut> cuts;
    for (const auto* block : blocks) {
        const trace::Call& allocation = context.trace.calls[block->allocated_by];
        const trace::Call& release = context.trace.calls[block->freed_by];
        cuts.push_back({allocation.thread, allocation.span});
        cuts.push_back(
            {release.thread,
             without_waiting(context.subject.work[context.trace.process_of(release).index], release.span)});
    }
    trace::sort_by(cuts, [](const Cut& cut) { return cut.span.start; });
    return cuts;
}

Nanos time_of_cuts(const std::vector<Cut>& cuts) {
    Nanos time{};
    for (const Cut& cut : cuts) time += cut.span.duration();
    return time;
}

/// A call that copies an array and allocates for it is one cause, which may have its finding already.
bool joins_a_finding(FindingContext& context, trace::Id<trace::Site> site, const Blocks& blocks) {
    const auto finding = std::ranges::find_if(context.findings.found, [&](const Finding& it) {
        return descriptor_of(it.id).stage > Stage::mend_call &&
               (it.site == site || std::ranges::count(it.related_sites, site) > 0);
    });
    if (!site || finding == context.findings.found.end()) return false;
    const Nanos time = time_of_cuts(allocating_and_freeing(context, blocks));
    if (time * mentioned_part >= finding->saving.value_or(Nanos::zero()) &&
        std::ranges::count(finding->evidence, "also-allocates", &Statement::id) == 0)
        finding->evidence.push_back(
            {"also-allocates", {{"line", site}, {"buffers", blocks.size()}, {"time", time}}});
    return true;
}

/// Lines that churn during the same time are one loop's.
std::vector<Churn> loops_that_churn(FindingContext& context) {
    const auto& trace = context.trace;
    const auto by_site = needless_device_blocks(trace);
    if (by_site.empty()) return {};
    const TransferEnds ends(context);
    std::vector<Churn> lines;
    for (const auto& [site, blocks] : by_site) {
        if (joins_a_finding(context, site, blocks)) continue;
        const auto copied =
            std::ranges::find_if(blocks, [&](const auto* block) { return ends.touch(trace, *block); });
        lines.push_back({blocks,
                         {trace.calls[blocks.front()->allocated_by].span.start,
                          trace.calls[blocks.back()->allocated_by].span.end},
                         {site},
                         copied != blocks.end() ? (*copied)->allocated_by : trace::Id<trace::Call>{}});
    }
    trace::sort_by(lines, [](const Churn& line) { return line.span.start; });
    std::vector<Churn> loops;
    for (Churn& line : lines) {
        if (loops.empty() || loops.back().span.end < line.span.start) {
            loops.push_back(std::move(line));
            continue;
        }
        Churn& loop = loops.back();
        loop.blocks.insert(loop.blocks.end(), line.blocks.begin(), line.blocks.end());
        loop.span.end = std::max(loop.span.end, line.span.end);
        loop.sites.push_back(line.sites.front());
        if (!loop.first_copied) loop.first_copied = line.first_copied;
    }
    // Scratch memory that no transfer touches is no matter of transfers.
    std::erase_if(loops, [&](const Churn& loop) {
        return !loop.first_copied ||
               is_amid_tuning(context.subject.work[trace.process_of(trace.calls[loop.first_copied]).index],
                              loop.span, loop.blocks.size());
    });
    return loops;
}

void find_device_alloc_churn(FindingContext& context) {
    std::vector<Candidate> candidates;
    for (const Churn& loop : loops_that_churn(context)) {
        Candidate& candidate = candidates.emplace_back(
            Candidate{.finding = context.finding("device-alloc-churn", loop.first_copied)});
        candidate.edits.cuts = allocating_and_freeing(context, loop.blocks);
        candidate.stretch = context.stretch_of(candidate.edits.cuts);
        Bytes bytes;
        for (const auto* block : loop.blocks) bytes += block->bytes;
        Finding& finding = candidate.finding;
        finding.related_sites = loop.sites;
        finding.summary = {"allocated-again",
                           {{"buffers", loop.blocks.size()}, {"mean", bytes / loop.blocks.size()}}};
        finding.evidence = {{"cost-of-allocating-again",
                             {{"lines", loop.sites}, {"time", time_of_cuts(candidate.edits.cuts)}}},
                            {"freeing-also-waits"}};
    }
    context.estimate_savings(std::move(candidates));
}

}  // namespace

Descriptor device_alloc_churn() {
    return {.name = "device-alloc-churn",
            .stage = Stage::keep_device_buffers,
            .find = find_device_alloc_churn,
            .needs = {Capability::kernels, Capability::device_allocations, need::undisturbed_times},
            .lesson = "cost-of-pinning"};
}

}  // namespace pinscope::analysis::check
