#pragma once

#include "core/analysis/recording_analysis.hpp"

// What a report opens with.
namespace pinscope::report {

/// Where the time goes, and whether transfers are the problem. Empty if there is no work to speak of.
std::string answer_of(const analysis::RecordingAnalysis& recording);
/// The share of the time in which no kernel runs, and what that is lost to. Empty if it is not known.
std::string lost_time_of(const analysis::RecordingAnalysis& recording);
/// The first thing to try. Empty if there is no budget.
std::string first_advice(const analysis::RecordingAnalysis& recording);
/// The first finding with a saving, if it is the first thing to try; else null. The recording needs a budget.
const analysis::Finding* first_fix(const analysis::RecordingAnalysis& recording);

/// "launching work".
std::string_view part_in_words(analysis::Part part);
/// "the data loader", "save() at ckpt.py:41" or "host work".
std::string cause_name(const analysis::RecordingAnalysis& recording, const analysis::HostCause& cause);

}  // namespace pinscope::report
