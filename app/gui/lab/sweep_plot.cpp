#include "app/gui/lab/sweep_plot.hpp"

#include "app/gui/common/style.hpp"

namespace pinscope::gui {

SweepPlot::SweepPlot() {
    setObjectName("curve");
    setToolTip("Click a point, or use the arrow keys.");
}

void SweepPlot::show_sweep(report::Chart drawn, report::LabRows rows, report::Quantity quantity,
                           const std::optional<lab::Case>& selected) {
    dots_.clear();
    for (const auto& row : rows) {
        if (const auto place = report::place_on_curve(row, quantity))
            dots_.push_back({row.point.asked, *place});
    }
    selected_ = selected;
    setAccessibleDescription(selected ? qt(selected->label()) : QString());
    show_chart(std::move(drawn));
}

void SweepPlot::paintEvent(QPaintEvent* event) {
    ChartPlot::paintEvent(event);
    const auto position = selected_ ? position_of(*selected_) : std::nullopt;
    if (!position) return;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(palette().color(QPalette::Text), hasFocus() ? 2.6 : 1.4));
    const double radius = 0.55 * fontMetrics().height();
    painter.drawEllipse(QPointF(*position), radius, radius);
}

std::optional<QPoint> SweepPlot::position_of(const lab::Case& point) const {
    const auto dot = std::ranges::find(dots_, point, &Dot::point);
    if (dot == dots_.end()) return std::nullopt;
    return QPointF(xAxis->coordToPixel(dot->place.x), yAxis->coordToPixel(dot->place.y)).toPoint();
}

void SweepPlot::mousePressEvent(QMouseEvent* event) {
    if (dots_.empty() || !axisRect()->rect().contains(event->pos())) return;
    const auto distance = [&](const Dot& dot) {
        return (position_of(dot.point).value_or(QPoint()) - event->pos()).manhattanLength();
    };
    emit picked(std::ranges::min(dots_, {}, distance).point);
}

void SweepPlot::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const bool along_sizes = key == Qt::Key_Left || key == Qt::Key_Right;
    if (!selected_ || (!along_sizes && key != Qt::Key_Up && key != Qt::Key_Down)) {
        QCustomPlot::keyPressEvent(event);
        return;
    }
    const lab::Case current = *selected_;
    std::vector<lab::Case> line;
    for (const Dot& dot : dots_) {
        if (along_sizes ? dot.point.mode == current.mode : dot.point.size == current.size)
            line.push_back(dot.point);
    }
    if (key == Qt::Key_Left || key == Qt::Key_Up) std::ranges::reverse(line);
    const auto here = std::ranges::find(line, current);
    if (line.end() - here > 1) emit picked(*(here + 1));
}

}  // namespace pinscope::gui
