#pragma once

#include "core/analysis/findings/finding_context.hpp"
#include "core/analysis/timeline/indexes.hpp"

namespace pinscope::analysis {

/// When a kernel, a download or a host callback may have changed each pinned block, in stream order.
class StreamWrites {
public:
    explicit StreamWrites(const FindingContext& context);

    [[nodiscard]] bool may_change(trace::Id<trace::HostBlock> block, trace::Span during) const;

private:
    void add(trace::Id<trace::HostBlock> block, trace::Span span) {
        if (block) by_block_[keepers_[block.index]].add(span);
    }

    std::vector<std::uint32_t> keepers_;  ///< For each block, the one under which its writes are kept.
    std::vector<SpanIndex> by_block_;
};

}  // namespace pinscope::analysis
