#pragma once

#include "core/analysis/analysis.hpp"
#include "core/report/chart.hpp"

namespace pinscope::report {

/// Effective bandwidth against size, for rows of one kernel.
Chart sweep_chart(std::span<const analysis::LabRow> rows, const std::optional<lab::Link>& link);

Chart size_histogram(const analysis::RecordingAnalysis& recording);
/// Over the lab's curves, if the recording has its calibration.
Chart achieved_bandwidth(const analysis::RecordingAnalysis& recording);
Chart locked_memory(const analysis::RecordingAnalysis& recording);

}  // namespace pinscope::report
