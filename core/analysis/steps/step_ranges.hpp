#pragma once

#include "core/analysis/steps/steps.hpp"
#include "core/analysis/steps/work_pattern.hpp"

namespace pinscope::analysis {

/// Steps as the profiler or the program marked them, with `issued` alone filled in; none if no range marks
/// one. `repeats` is how often the pattern of the work does, or 0.
std::optional<Steps> marked_steps(const trace::Trace& trace, const ThreadGroups& threads,
                                  const WorkPattern& pattern, std::size_t repeats);

}  // namespace pinscope::analysis
