#pragma once

#include <QRect>

#include "core/analysis/timeline/search.hpp"

namespace pinscope::gui {

/// What a timeline shows, and where.
struct TimelineScene {
    std::shared_ptr<const analysis::Timeline> timeline;
    trace::Span view{};
    std::optional<trace::Span> range{};
    std::optional<analysis::TimelineItem> selected{};
    std::shared_ptr<const analysis::Matches> marked{};

    std::vector<bool> is_folded{};     ///< By row.
    std::vector<std::size_t> shown{};  ///< The rows that are not folded away.
    std::vector<std::size_t>
        line_of{};  ///< By row, its place among those, or that of the row it is folded into.

    QRect bars{};  ///< With the names to its left, the key above and the axis below.
    int row_height = 1;
    int scrolled = 0;

    /// After `is_folded` has changed.
    void fold();
    [[nodiscard]] bool can_fold(std::size_t row) const;
    [[nodiscard]] std::optional<std::size_t> row_at(int y) const;

    [[nodiscard]] double x_of(Nanos time) const {
        return bars.left() + as_double(time - view.start) / as_double(view.duration()) * bars.width();
    }
    [[nodiscard]] Nanos time_at(double x) const {
        return view.start +
               Nanos(std::llround((x - bars.left()) / bars.width() * as_double(view.duration())));
    }
    [[nodiscard]] Nanos pixel() const { return view.duration() / std::max(bars.width(), 1); }
    [[nodiscard]] int top_of(std::size_t row) const {
        return bars.top() + static_cast<int>(line_of[row]) * row_height - scrolled;
    }
    /// At least a pixel wide, and cut to the view.
    [[nodiscard]] QRect box_of(trace::Span span, std::size_t row) const;
};

}  // namespace pinscope::gui
