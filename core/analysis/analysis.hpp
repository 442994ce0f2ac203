#pragma once

#include "core/analysis/lab_analysis.hpp"
#include "core/analysis/recording_analysis.hpp"
#include "core/analysis/totals.hpp"
#include "core/model/document.hpp"

namespace pinscope::analysis {

/// Everything that a report or the window shows. Neither adds anything up for itself.
struct Analysis {
    bool complete = true;
    std::vector<std::string> files;  ///< None if it was not read from any.
    Totals totals;                   ///< For a lab run, of its traced passes.
    std::vector<LabAnalysis> labs;
    std::optional<RecordingAnalysis> recording;
};

/// Throws InputError if there is nothing to narrow, or no such part.
Analysis analyse(const format::Document& document, const Narrowing& narrowing = {});

/// Leaves out the lab's other points, and judges the rest anew.
void keep_points(Analysis& analysis, const std::function<bool(const lab::Case&)>& is_picked);

}  // namespace pinscope::analysis
