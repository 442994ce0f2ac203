#pragma once

#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis {

/// What a fix has to pin and keep, so that some copies are all of pinned memory.
struct PinningPrice {
    Bytes bytes;
    std::size_t buffers = 0;
    Nanos cost{};               ///< With giving it back, summed over the processes.
    bool is_one_array = false;  ///< The copies walk over one array, which is registered in place.
};

/// `takes_turns`: the program goes on while a copy runs, so one buffer becomes two.
PinningPrice price_of_pinning(const FindingContext& context, const CopyGroup& group, bool takes_turns);

}  // namespace pinscope::analysis
