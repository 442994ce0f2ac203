#pragma once

#include "core/analysis/time_budget.hpp"

namespace pinscope::analysis {

/// What is known of one steady step.
struct StepFacts {
    TimeParts parts;
    std::int64_t kernels = 0;
    std::int64_t copies = 0;  ///< Between host and GPU.
};

/// Fills in the budget's slow steps. `host` is the host's pieces of the critical path, in order.
void add_slow_steps(const Subject& subject, const Schedule& schedule, std::span<const StepFacts> facts,
                    std::span<const PathPiece> host, TimeBudget& budget);

/// A steady step that takes longer than this is slow.
Nanos slow_from(const Steps& steps);

}  // namespace pinscope::analysis
