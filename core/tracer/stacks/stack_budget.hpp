#pragma once

#include <algorithm>

#include "core/base/units.hpp"

namespace pinscope::capture {

/// Decides which of a thread's launches and waits get a stack: all of them while that takes a small share of
/// its time, and otherwise as many as fit in that share.
class StackBudget {
public:
    [[nodiscard]] bool allows(Nanos now) const { return now >= paid_until_; }

    void spend(Nanos now, Nanos time) {
        paid_until_ = std::max(paid_until_, now - longest_saved) + std::max(time, least_cost) * one_part_in;
    }

private:
    static constexpr int one_part_in = 400;
    /// A stack costs more than it can be timed at, since it upsets the caches and the branches that follow.
    static constexpr Nanos least_cost = std::chrono::microseconds(1);
    /// What a quiet thread does not use is saved for its next burst, up to this.
    static constexpr Nanos longest_saved = std::chrono::milliseconds(500);

    Nanos paid_until_{};
};

}  // namespace pinscope::capture
