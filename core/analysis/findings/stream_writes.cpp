#include "core/analysis/findings/stream_writes.hpp"

#include <numeric>
#include <set>

namespace pinscope::analysis {
namespace {

/// A pool gives out memory again while work on its earlier block is still queued, so such blocks share their
/// writes.
std::vector<std::uint32_t> keepers_of(const trace::Trace& trace) {
    std::vector<std::uint32_t> keepers(trace.blocks.size());
    std::iota(keepers.begin(), keepers.end(), 0);
    const auto block = [&](std::uint32_t row) -> const trace::HostBlock& { return trace.blocks[{row}]; };
    auto pooled = keepers;
    std::erase_if(pooled, [&](std::uint32_t row) {
        return !block(row).pinned_by || trace.calls[block(row).pinned_by].kind == trace::CallKind::pin;
    });
    trace::sort_by(pooled,
                   [&](std::uint32_t row) { return std::pair(block(row).process, block(row).address); });
    std::uint32_t keeper = 0;
    trace::Address end = 0;
    for (const std::uint32_t row : pooled) {
        if (block(row).process != block(keeper).process || block(row).address >= end) {
            keeper = row;
            end = 0;
        }
        keepers[row] = keeper;
        end = std::max(end, block(row).address + block(row).bytes.count);
    }
    return keepers;
}

}  // namespace

StreamWrites::StreamWrites(const FindingContext& context)
    : keepers_(keepers_of(context.trace)), by_block_(context.trace.blocks.size()) {
    const auto& trace = context.trace;
    for (const auto& launch : trace.launches) {
        for (const auto& pointer : trace.pointers_of(launch)) add(pointer.block, launch.span);
    }
    for (std::size_t row = 0; row < trace.copies.size(); ++row) {
        const trace::Copy& copy = trace.copies[row];
        if (copy.direction == trace::Direction::d2h) add(context.subject.copies[row].block, copy.span);
    }
    // When these write is not known: a pointer that any kernel may use, a memset, a callback.
    constexpr trace::Span always{Nanos::min(), Nanos::max()};
    for (const auto& pointer : trace.host_pointers) {
        if (!pointer.call || trace.calls[pointer.call].kind != trace::CallKind::launch)
            add(pointer.block, always);
    }
    std::set<trace::Id<trace::Process>> with_callbacks;
    for (const auto& call : trace.calls) {
        if (call.kind == trace::CallKind::host_callback) with_callbacks.insert(trace.process_of(call));
    }
    for (const auto& block : trace.blocks) {
        if (with_callbacks.contains(block.process) || trace.lost_records > 0)
            add(trace.blocks.id_of(block), always);
    }
    for (SpanIndex& writes : by_block_) writes.finish_unfolded();
}

bool StreamWrites::may_change(trace::Id<trace::HostBlock> block, trace::Span during) const {
    // A write that is exactly the clocks' error away still counts.
    constexpr Nanos margin = clock_error + Nanos(1);
    return by_block_[keepers_[block.index]].overlaps({during.start - margin, during.end + margin});
}

}  // namespace pinscope::analysis
