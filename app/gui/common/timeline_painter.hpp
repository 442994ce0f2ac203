#pragma once

#include <QPainter>

#include "core/analysis/timeline.hpp"

namespace pinscope::gui {

/// What a timeline shows, and where.
struct TimelineScene {
    std::shared_ptr<const analysis::Timeline> timeline;
    trace::Span view{};
    std::optional<trace::Span> range{};
    std::optional<analysis::TimelineItem> selected{};
    std::map<std::size_t, analysis::SpanIndex> marked{};  ///< By row: the work of the selected line.

    QRect bars{};  ///< With the names to its left, the key above and the axis below.
    int row_height = 1;
    int scrolled = 0;

    [[nodiscard]] double x_of(Nanos time) const {
        return bars.left() + as_double(time - view.start) / as_double(view.duration()) * bars.width();
    }
    [[nodiscard]] Nanos time_at(double x) const {
        return view.start +
               Nanos(std::llround((x - bars.left()) / bars.width() * as_double(view.duration())));
    }
    [[nodiscard]] Nanos pixel() const { return view.duration() / std::max(bars.width(), 1); }
    [[nodiscard]] int top_of(std::size_t row) const {
        return bars.top() + static_cast<int>(row) * row_height - scrolled;
    }
    /// At least a pixel wide, and cut to the view.
    [[nodiscard]] QRect box_of(trace::Span span, std::size_t row) const;
};

void paint_timeline(QPainter& painter, const QPalette& palette, const TimelineScene& scene);

}  // namespace pinscope::gui
