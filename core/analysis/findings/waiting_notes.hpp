#pragma once

#include "core/analysis/findings/finding_context.hpp"

namespace pinscope::analysis {

/// For the lines whose copies only waited for kernels, the longest wait first.
void add_waiting_notes(FindingContext& context);

}  // namespace pinscope::analysis
