#pragma once

#include "core/analysis/copy_facts.hpp"

namespace pinscope::analysis {

/// For a recording with no kernels. A copy that began late, or a wait that outlasted every copy, was held up
/// by work that is not in the trace: without it, that time would be laid to the copy.
void add_unseen_work(const trace::Trace& trace, const CostModel& costs, ProcessWork& work);

}  // namespace pinscope::analysis
