#include "app/gui/common/timeline/minimap.hpp"

#include <QMouseEvent>

#include "app/gui/common/style.hpp"
#include "app/gui/common/timeline/timeline_painter.hpp"
#include "app/gui/common/timeline/timeline_view.hpp"

namespace pinscope::gui {

Minimap::Minimap(TimelineView& view) : view_(&view) {
    setObjectName("minimap");
    setAccessibleName("minimap");
    setToolTip("The whole recording. Click or drag to move the view.");
    setMinimumSize(120, fontMetrics().height() + 6);
    connect(&view, &TimelineView::scene_changed, this, [this] { update(); });
}

void Minimap::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().brush(QPalette::Base));
    const TimelineScene& scene = view_->scene();
    if (!scene.timeline || scene.timeline->extent().duration() <= Nanos::zero()) return;
    const trace::Span whole = scene.timeline->extent();
    const auto box_of = [&](trace::Span span, int top, int height, int least) {
        const auto x = [&](Nanos time) {
            return std::clamp(
                static_cast<int>(as_double(time - whole.start) / as_double(whole.duration()) * width()), 0,
                width() - 1);
        };
        return QRect(std::min(x(span.start), width() - least - 1), top,
                     std::max(x(span.end) - x(span.start), least), height);
    };
    const auto paint_index = [&](const analysis::SpanIndex& index, int top, int height,
                                 const QColor& colour) {
        for (const auto& piece : index.pieces(whole, whole.duration() / width()))
            painter.fillRect(box_of(piece.span, top, height, 1), colour);
    };

    const analysis::TimelineRow& row = scene.timeline->rows()[scene.timeline->overview_row()];
    if (row.curves.empty()) {
        for (const auto& [layer, index] : row.layers)
            paint_index(index, 3, height() - 8, colour_of(layer.first, palette()));
    }
    const StackedCurves curves(row, whole, width());
    curves.paint(painter, palette(), rect().adjusted(0, 2, 0, -4), curves.peak);
    if (scene.marked) paint_index(scene.marked->all(), height() - 4, 3, palette().color(QPalette::Text));
    const QColor accent = palette().color(QPalette::Highlight);
    if (scene.range) painter.fillRect(box_of(*scene.range, 0, 3, 2), accent);
    painter.setPen(QPen(accent, 2));
    painter.setBrush(faded(accent, 36));
    painter.drawRect(box_of(scene.view, 1, height() - 2, 3));
}

void Minimap::mouseMoveEvent(QMouseEvent* event) {
    const TimelineScene& scene = view_->scene();
    if (!scene.timeline || !event->buttons().testFlag(Qt::LeftButton)) return;
    const trace::Span whole = scene.timeline->extent();
    const Nanos start = whole.start +
                        Nanos(std::llround(event->position().x() / width() * as_double(whole.duration()))) -
                        scene.view.duration() / 2;
    view_->set_view({start, start + scene.view.duration()});
}

}  // namespace pinscope::gui
