#pragma once

#include <unordered_map>

#include "core/io/native/events.hpp"

namespace pinscope::events {

/// The history of one process's graph nodes. Correlations count up, and so give the order of its calls.
class GraphNodes {
public:
    void add(const GraphNode& event) { changes_[event.node].push_back(event); }

    /// Once all have been added.
    void sort() {
        // A clone is first made, and then cloned, within one call.
        for (auto& [node, changes] : changes_)
            trace::sort_by(changes,
                           [](const GraphNode& it) { return std::pair(it.correlation, it.original != 0); });
    }

    /// The call whose arguments the node had when `launch` ran it.
    [[nodiscard]] Correlation origin_of(std::uint64_t node, Correlation launch) const {
        constexpr int most_clones = 64;
        for (int depth = 0; depth < most_clones; ++depth) {
            const auto found = changes_.find(node);
            if (found == changes_.end()) break;
            const auto& changes = found->second;
            const auto later = std::ranges::upper_bound(changes, launch, {}, &GraphNode::correlation);
            const GraphNode& last = later != changes.begin() ? *(later - 1) : *later;
            if (last.original == 0) return last.correlation;
            node = last.original;
            launch = last.correlation;
        }
        return Correlation::none;
    }

private:
    std::unordered_map<std::uint64_t, std::vector<GraphNode>> changes_;
};

}  // namespace pinscope::events
