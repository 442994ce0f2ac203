#pragma once

#include <vector>

#include "core/lab/plan/footprint.hpp"

namespace pinscope::lab {

/// Cases of one kernel that are held in memory at once. A host's busy spells last up to seconds, so sizes
/// that take turns with each other for longer each meet more of its quiet moments.
struct Batch {
    std::vector<Case> cases;  ///< Every mode of each size, in the plan's order.
    bool has_copies = false;

    /// Where a buffer's pages lie moves its rate by a few percent, so a small one has several.
    [[nodiscard]] unsigned copies_of(Bytes size) const { return has_copies && size <= 16_MiB ? 4 : 1; }
};

/// A batch with several sizes or with copies fits the room whole. Any other is one size, and may not fit.
std::vector<Batch> batches_of(const Plan& plan, const Room& room, Bytes staging_ring);

}  // namespace pinscope::lab
