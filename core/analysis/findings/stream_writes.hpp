#pragma once

#include "core/analysis/findings/inquiry.hpp"

namespace pinscope::analysis {

/// When a kernel, a download or a host callback may have changed each pinned block, in stream order.
class StreamWrites {
public:
    explicit StreamWrites(const Inquiry& inquiry);

    [[nodiscard]] bool may_change(trace::Id<trace::HostBlock> block, trace::Span during) const;

private:
    void add(trace::Id<trace::HostBlock> block, trace::Span span) {
        if (block) by_block_[block.index].push_back(span);
    }

    std::vector<std::vector<trace::Span>> by_block_;  ///< Each start, with the latest end so far.
};

}  // namespace pinscope::analysis
