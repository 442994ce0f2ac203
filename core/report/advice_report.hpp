#pragma once

#include "core/advice/bottleneck_advice.hpp"
#include "core/advice/finding_advice.hpp"
#include "core/report/outline.hpp"

namespace pinscope::report {

/// A finding's advice, with what its first piece needs to be told of this recording.
advice::FindingAdvice worded_advice(const analysis::RecordingAnalysis& recording,
                                    const analysis::Finding& finding);

/// That a library made a finding's call, and where.
std::string made_by(trace::Frame frame);

/// Each piece's words and code, in order. One that the outline already holds is only referred to.
void add_fixes(Outline& outline, std::span<const advice::Fix> fixes);

std::string where_it_is_held(const analysis::RecordingAnalysis& recording,
                             const advice::BottleneckAdvice& held);

}  // namespace pinscope::report
