#include "core/analysis/findings/block_reuse.hpp"
#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis::check {
namespace {

/// A buffer may be made again once or twice as a program sets up.
constexpr std::size_t least_churn = 3;

/// The blocks that an earlier one, kept, could have stood in for.
std::vector<const trace::HostBlock*> needless_blocks(const FindingContext& context, const LedgerRow& row) {
    const auto& trace = context.trace;
    std::vector<const trace::HostBlock*> blocks;
    for (const auto id : row.blocks) {
        // A pool keeps its blocks pinned, and none can be kept past the end of its context.
        const trace::HostBlock& block = trace.blocks[id];
        if (block.pinned_by && trace.calls[block.pinned_by].kind == trace::CallKind::pin &&
            !trace.calls[block.pinned_by].is_outside &&
            (!block.released_by || trace.calls[block.released_by].kind == trace::CallKind::unpin))
            blocks.push_back(&block);
    }
    trace::sort_by(blocks, [&](const auto* block) { return trace.calls[block->pinned_by].span.start; });

    // A registration serves its own array alone; an allocation serves any that fits.
    using Kind = std::pair<trace::Id<trace::Process>, trace::Address>;
    std::map<Kind, BlockPool> pools;
    std::erase_if(blocks, [&](const trace::HostBlock* block) {
        const bool is_registered = trace.text(trace.calls[block->pinned_by].name) == "cuMemHostRegister";
        return !pools[{block->process, is_registered ? block->address : 0}].could_serve(
            trace, block->bytes, block->pinned_by, block->released_by);
    });
    return blocks;
}

/// An imported trace has the calls alone: a pinning is needless if it follows an unpinning not yet made up
/// for.
void churn_from_calls(FindingContext& context) {
    const auto& trace = context.trace;
    Candidate candidate{.finding = context.finding("pin-churn", CopyGroup{})};
    auto& cuts = candidate.edits.cuts;
    for (const ProcessWork& work : context.subject.work) {
        std::vector<Cut> unpinnings;
        for (const auto id : work.calls) {
            const trace::Call& call = trace.calls[id];
            // Registering may be for another array each time, which no pool would help.
            if (call.error || contains(trace.text(call.name), "egister")) continue;
            if (call.kind == trace::CallKind::unpin)
                unpinnings.push_back({call.thread, without_waiting(work, call.span)});
            if (call.kind != trace::CallKind::pin || unpinnings.empty()) continue;
            cuts.insert(cuts.end(), {unpinnings.back(), {call.thread, call.span}});
            unpinnings.pop_back();
            candidate.finding.stack = call.stack;
            candidate.finding.site = trace.code.site_of(call.stack);
        }
    }
    if (cuts.size() / 2 < least_churn) return;
    trace::sort_by(cuts, [](const Cut& cut) { return cut.span.start; });
    candidate.stretch = context.stretch_of(cuts);
    candidate.finding.summary = {"pinned-after-unpinning", {{"pinnings", cuts.size() / 2}}};
    candidate.finding.evidence = {{"block-sizes-unknown"}};
    context.estimate_savings({std::move(candidate)});
}

void find_pin_churn(FindingContext& context) {
    if (!context.subject.recording.has(trace::Capability::host_addresses)) return churn_from_calls(context);
    const auto& trace = context.trace;
    std::vector<Candidate> candidates;
    for (const LedgerRow& row : context.ledger.rows) {
        const auto needless = needless_blocks(context, row);
        if (needless.size() < least_churn) continue;
        const trace::Span span{trace.calls[needless.front()->pinned_by].span.start,
                               trace.calls[needless.back()->pinned_by].span.end};
        if (is_amid_tuning(context.subject.work[needless.front()->process.index], span, needless.size()))
            continue;
        Candidate& candidate =
            candidates.emplace_back(Candidate{.finding = context.finding("pin-churn", row)});
        auto& cuts = candidate.edits.cuts;
        for (const auto* block : needless) {
            const trace::Call& pinning = trace.calls[block->pinned_by];
            cuts.push_back({pinning.thread, pinning.span});
            if (const auto* release = trace.calls.find(block->released_by);
                release != nullptr && !release->is_outside)
                cuts.push_back({release->thread,
                                without_waiting(context.subject.work[block->process.index], release->span)});
        }
        trace::sort_by(cuts, [](const Cut& cut) { return cut.span.start; });
        candidate.stretch = context.stretch_of(cuts);
        candidate.finding.summary = {"pinned-again",
                                     {{"pinnings", row.blocks.size()}, {"needless", needless.size()}}};
        candidate.finding.evidence = {
            {"cost-of-pinning-again",
             {{"time", row.pinning_time}, {"bytes", row.bytes}, {"peak", row.peak}}}};
    }
    context.estimate_savings(std::move(candidates));
}

}  // namespace

Descriptor pin_churn() {
    return {.name = "pin-churn",
            .stage = Stage::spare_the_host,
            .find = find_pin_churn,
            .needs = {need::undisturbed_times},
            .lesson = "cost-of-pinning"};
}

}  // namespace pinscope::analysis::check
