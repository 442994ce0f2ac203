#include "app/gui/common/timeline/timeline_scene.hpp"

namespace pinscope::gui {

void TimelineScene::fold() {
    const auto& rows = timeline->rows();
    shown.clear();
    line_of.clear();
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (shown.empty() || !is_folded[shown.back()] || rows[row].depth <= rows[shown.back()].depth)
            shown.push_back(row);
        line_of.push_back(shown.size() - 1);
    }
}

bool TimelineScene::can_fold(std::size_t row) const {
    const auto& rows = timeline->rows();
    return row + 1 < rows.size() && rows[row + 1].depth > rows[row].depth;
}

std::optional<std::size_t> TimelineScene::row_at(int y) const {
    if (y < bars.top() || y > bars.bottom()) return std::nullopt;
    const auto line = static_cast<std::size_t>((y - bars.top() + scrolled) / row_height);
    return line < shown.size() ? std::optional(shown[line]) : std::nullopt;
}

QRect TimelineScene::box_of(trace::Span span, std::size_t row) const {
    const auto x = [&](Nanos time) {
        if (time < view.start - pixel()) return bars.left();
        return static_cast<int>(std::clamp<double>(x_of(time), bars.left(), bars.right() + 3));
    };
    if (span.end < view.start) return {bars.left() - 5, top_of(row) + 1, 1, row_height - 3};
    return {x(span.start), top_of(row) + 1, std::max(1, x(span.end) - x(span.start)), row_height - 3};
}

}  // namespace pinscope::gui
