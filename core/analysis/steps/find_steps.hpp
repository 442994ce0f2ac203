#pragma once

#include "core/analysis/graph/thread_groups.hpp"
#include "core/analysis/steps/steps.hpp"

namespace pinscope::analysis {

/// From the profiler's steps, the program's ranges or the pattern of its GPU work; none if nothing repeats.
std::optional<Steps> find_steps(const Subject& subject, const DependencyGraph& graph,
                                const ThreadGroups& threads);

/// The times in which the leading threads were alive and recorded, in order.
std::vector<trace::Span> recorded_parts(const trace::Trace& trace, const ThreadGroups& threads);

}  // namespace pinscope::analysis
