#pragma once

#include "core/analysis/recording_analysis.hpp"
#include "core/report/outline.hpp"

namespace pinscope::report {

/// The sizes of its copies; their rates, over the lab's curves if it has its calibration; and locked RAM.
void add_charts(Outline& outline, const analysis::RecordingAnalysis& recording);

}  // namespace pinscope::report
