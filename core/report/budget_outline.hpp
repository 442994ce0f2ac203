#pragma once

#include "core/analysis/recording_analysis.hpp"
#include "core/report/outline.hpp"

namespace pinscope::report {

/// A bar for each part, in the order of analysis::all_parts. Needs a budget.
Bars budget_bars(const analysis::RecordingAnalysis& recording);

/// The budget's bars, and how the steps were found.
void add_budget(Outline& outline, const analysis::RecordingAnalysis& recording);
/// The slow steps, and where the GPU was idle.
void add_time_details(Outline& outline, const analysis::RecordingAnalysis& recording);

/// "the pattern of GPU work".
std::string source_of(const analysis::Steps& steps);
/// What a slow step had that the others lack.
std::string difference_of(const analysis::RecordingAnalysis& recording, const analysis::SlowStep& step);

}  // namespace pinscope::report
