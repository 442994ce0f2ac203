#pragma once

#include "core/analysis/recording_analysis.hpp"
#include "core/report/pictures/scene.hpp"

namespace pinscope::report {

/// Each step as a column, as high as it is long, in the colours of its parts.
struct StepStrip {
    std::string title;
    std::shared_ptr<const analysis::Steps> steps;
    std::shared_ptr<const analysis::CriticalPath> path;  ///< Null with no budget.
    double height = 110;
};

/// The recording needs steps.
StepStrip strip_of(const analysis::RecordingAnalysis& recording);

/// Each target's step, among all of them. Where they are too many, a column stands for the longest of
/// several.
std::vector<std::size_t> columns_of(const StepStrip& strip, double width);

Scene scene_of(const StepStrip& strip, Scene::Size room);

}  // namespace pinscope::report
