#pragma once

#include "core/analysis/graph/thread_groups.hpp"
#include "core/analysis/staging.hpp"
#include "core/analysis/steps/steps.hpp"

namespace pinscope::analysis {

/// How a recording's work hangs together in time. The budget and the savings are both read from it.
struct Schedule {
    /// `picked` are steps that were found in the run which this is a part of.
    explicit Schedule(const Subject& subject, std::optional<Steps> picked = std::nullopt);

    HostActivity activity;
    DependencyGraph graph;
    ThreadGroups threads;
    std::optional<Steps> steps;
    /// The steady steps; if nothing repeats, from the first work on the GPU to the last.
    std::vector<trace::Span> steady;
    std::vector<Staging> staging;
};

}  // namespace pinscope::analysis
