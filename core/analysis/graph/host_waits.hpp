#pragma once

#include "core/analysis/graph/dependency_graph.hpp"
#include "core/analysis/host_activity.hpp"
#include "core/analysis/steps/steps.hpp"

// A thread's time between calls counts as its own work, which a fix moves but does not shorten. These find
// the gaps in which it only waited. No trace records that, so it is inferred from samples and from timing.
namespace pinscope::analysis {

/// Each thread that was woken, with the one that woke it.
using Handovers = std::vector<std::pair<trace::Id<trace::Thread>, trace::Id<trace::Thread>>>;

/// Ties a thread to the thread or callback that woke it, and its first call to the last call before it.
Handovers add_handovers(const Subject& subject, const HostActivity& activity, DependencyGraph& graph);

/// Keeps waits for a loader or a queue as far apart as they were: what it waited for would come no sooner.
void add_paces(const trace::Trace& trace, const HostActivity& activity, const Steps& steps,
               DependencyGraph& graph);

}  // namespace pinscope::analysis
