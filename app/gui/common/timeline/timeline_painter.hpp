#pragma once

#include <QPainter>

#include "app/gui/common/timeline/timeline_scene.hpp"

namespace pinscope::gui {

QColor colour_of(analysis::Role role, const QPalette& palette);

/// A row's curves in equal columns of a view, each on top of those before it.
struct StackedCurves {
    StackedCurves(const analysis::TimelineRow& row, trace::Span view, int width);

    /// With `full` at the top of the box.
    void paint(QPainter& painter, const QPalette& palette, QRect box, double full) const;

    std::vector<std::pair<analysis::Role, std::vector<double>>> tops;  ///< Of those that are not all 0.
    double peak = 0;
};

/// How far a row's name is set in, for each level and for its own mark of folding.
inline constexpr int timeline_indent = 11;

void paint_timeline(QPainter& painter, const QPalette& palette, const TimelineScene& scene);

}  // namespace pinscope::gui
