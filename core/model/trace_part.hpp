#pragma once

#include "core/model/trace.hpp"

namespace pinscope::trace {

/// What a recording of only these stretches would hold: the calls that began in them, with their work, and
/// the blocks that were pinned at the time. The stretches may overlap, and come in any order.
Trace part_of(const Trace& whole, std::vector<Stretch> stretches);

}  // namespace pinscope::trace
