#pragma once

#include "core/analysis/time_budget.hpp"

namespace pinscope::analysis {

/// The host's pieces of the critical path, summed by line; a data loader's as one. The longest first.
std::vector<HostCause> host_causes(const trace::Trace& trace, const HostActivity& host,
                                   std::span<const PathPiece> pieces);

}  // namespace pinscope::analysis
