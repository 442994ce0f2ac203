#pragma once

#include "core/analysis/lab_analysis.hpp"
#include "core/analysis/recording_analysis.hpp"
#include "core/analysis/totals.hpp"
#include "core/model/document.hpp"

namespace pinscope::analysis {

/// Everything that a report or the window shows. Neither adds anything up for itself.
struct Analysis {
    bool complete = true;
    Totals totals;  ///< For a lab run, of its traced passes.
    std::vector<LabAnalysis> labs;
    std::optional<RecordingAnalysis> recording;
};

/// Throws InputError if there is nothing to narrow, or no such part.
Analysis analyse(const format::Document& document, const Narrowing& narrowing = {});

}  // namespace pinscope::analysis
