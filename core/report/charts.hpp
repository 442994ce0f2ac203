#pragma once

#include "core/analysis/analysis.hpp"
#include "core/report/chart.hpp"

namespace pinscope::report {

Chart size_histogram(const analysis::RecordingAnalysis& recording);
/// Over the lab's curves, if the recording has its calibration.
Chart achieved_bandwidth(const analysis::RecordingAnalysis& recording);
Chart locked_memory(const analysis::RecordingAnalysis& recording);

}  // namespace pinscope::report
