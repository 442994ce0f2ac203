#pragma once

#include "core/analysis/recording_analysis.hpp"
#include "core/report/outline.hpp"

// What a report says of `pinscope boost`.
namespace pinscope::report {

/// The recorded program's own words. Empty if the recording does not have them.
std::vector<std::string> program_of(const format::Recording& recording);

/// "pinscope boost -- python train.py", or with PROGRAM if there are no words.
std::string command_line(std::string_view command, const std::vector<std::string>& program);

/// Nothing, unless boost suits the finding.
void add_boost_offer(Outline& outline, const analysis::RecordingAnalysis& recording,
                     const analysis::Finding& finding);

}  // namespace pinscope::report
