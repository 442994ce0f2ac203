#pragma once

#include "core/analysis/recording_analysis.hpp"
#include "core/report/pictures/path_picture.hpp"

namespace pinscope::report {

/// A finding's data path as it was traced, above the one that its fix would give. No lanes if it has none.
PathPicture now_and_fixed(const analysis::RecordingAnalysis& recording, const analysis::Finding& finding);

}  // namespace pinscope::report
