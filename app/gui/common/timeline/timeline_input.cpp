// What the mouse and the keys do in a timeline.
#include <QKeyEvent>

#include "app/gui/common/timeline/timeline_view.hpp"

namespace pinscope::gui {
namespace {

Nanos scaled(Nanos time, double factor) {
    return Nanos(std::llround(as_double(time) * factor));
}

trace::Span shifted(trace::Span span, Nanos by) {
    return {span.start + by, span.end + by};
}

/// Whether it is a stretch of the run, more than a thing that happened.
bool is_a_stretch(analysis::TimelineItem item) {
    using enum analysis::TimelineItem::Kind;
    return item.kind == step || item.kind == range || item.kind == gap;
}

}  // namespace

void TimelineView::zoom(double factor, Nanos fixed) {
    if (factor < 1 && scene_.view.duration() <= Nanos(100)) return;
    set_view(
        {fixed - scaled(fixed - scene_.view.start, factor), fixed + scaled(scene_.view.end - fixed, factor)});
}

void TimelineView::pan(double share) {
    set_view(shifted(scene_.view, scaled(scene_.view.duration(), share)));
}

Nanos TimelineView::zoom_centre(bool follows_mouse) const {
    if (const QPoint mouse = mapFromGlobal(QCursor::pos());
        follows_mouse && underMouse() && scene_.bars.contains(mouse))
        return scene_.time_at(mouse.x());
    const trace::Span view = scene_.view;
    const Nanos selected = scene_.selected ? scene_.timeline->span_of(*scene_.selected).start : Nanos::min();
    return selected >= view.start && selected <= view.end ? selected : view.start + view.duration() / 2;
}

void TimelineView::pick(analysis::TimelineItem item, bool is_by_key) {
    if (is_by_key) reveal(item, false);
    show_selected(item);
    emit picked(item, is_by_key);
}

void TimelineView::pick_range(std::optional<trace::Span> range) {
    show_range(range && range->duration() > Nanos::zero() ? range : std::nullopt);
    emit range_picked(scene_.range);
}

void TimelineView::step_along(bool forwards) {
    if (!scene_.selected) return step_across(true);
    const auto& timeline = *scene_.timeline;
    if (const auto next =
            next_in(timeline.row_of(*scene_.selected), timeline.span_of(*scene_.selected).start, forwards))
        pick(*next, true);
}

void TimelineView::step_across(bool downwards) {
    const auto& timeline = *scene_.timeline;
    const Nanos time = scene_.selected ? std::max(timeline.span_of(*scene_.selected).start, scene_.view.start)
                                       : scene_.view.start;
    const std::ptrdiff_t step = downwards || !scene_.selected ? 1 : -1;
    for (auto line =
             scene_.selected
                 ? static_cast<std::ptrdiff_t>(scene_.line_of[timeline.row_of(*scene_.selected)]) + step
                 : 0;
         line >= 0 && line < std::ssize(scene_.shown); line += step) {
        for (const bool forwards : {true, false}) {
            if (const auto item = next_in(scene_.shown[static_cast<std::size_t>(line)],
                                          time - Nanos(forwards ? 1 : 0), forwards))
                return pick(*item, true);
        }
    }
}

/// Folds the selection's row, or else the one that holds it. With no selection, opens them all.
void TimelineView::fold_by_key() {
    if (!scene_.selected) {
        scene_.is_folded.assign(scene_.is_folded.size(), false);
        scene_.fold();
        return lay_out();
    }
    const auto& rows = scene_.timeline->rows();
    std::size_t row = scene_.shown[scene_.line_of[scene_.timeline->row_of(*scene_.selected)]];
    for (const int depth = rows[row].depth; depth > 0 && (!scene_.can_fold(row) || rows[row].depth > depth);)
        --row;
    toggle_fold(row);
}

void TimelineView::wheelEvent(QWheelEvent* event) {
    if (!scene_.timeline) return;
    const QPointF notches = QPointF(event->angleDelta()) / 120;
    if (event->position().x() < scene_.bars.left())
        return scroll_->setValue(scene_.scrolled - static_cast<int>(notches.y() * 3 * scene_.row_height));
    zoom(std::pow(0.75, notches.y()), scene_.time_at(event->position().x()));
    pan(-notches.x() / 10);
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || !scene_.timeline) return event->ignore();
    drag_ = {.from = event->pos(),
             .view = scene_.view,
             .scrolled = scene_.scrolled,
             .selects_range =
                 event->modifiers().testFlag(Qt::ShiftModifier) || event->pos().y() > scene_.bars.bottom()};
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
    if (!drag_) return;
    const QPoint moved = event->pos() - drag_->from;
    drag_->has_moved = drag_->has_moved || moved.manhattanLength() > 3;
    if (!drag_->has_moved) return;
    if (drag_->selects_range) {
        const auto [left, right] = std::minmax({drag_->from.x(), event->pos().x()});
        return show_range(trace::Span{scene_.time_at(left), scene_.time_at(right)});
    }
    set_view(shifted(drag_->view,
                     scaled(drag_->view.duration(), -static_cast<double>(moved.x()) / scene_.bars.width())));
    scroll_->setValue(drag_->scrolled - moved.y());
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
    const auto drag = std::exchange(drag_, std::nullopt);
    if (!drag) return;
    if (drag->selects_range) return pick_range(drag->has_moved ? scene_.range : std::nullopt);
    clicked_ = drag->has_moved ? std::nullopt : item_at(event->pos());
    if (clicked_) return pick(*clicked_, false);
    if (const auto row = scene_.row_at(event->pos().y());
        row && !drag->has_moved && event->pos().x() < scene_.bars.left())
        toggle_fold(*row);
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (event->pos().x() < scene_.bars.left()) return mousePressEvent(event);
    const auto item = clicked_ ? std::exchange(clicked_, std::nullopt) : item_at(event->pos());
    if (!item) return show_everything();
    if (item != scene_.selected) pick(*item, false);
    fit(scene_.timeline->span_of(*item));
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
    if (!scene_.timeline || event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier))
        return QWidget::keyPressEvent(event);
    const auto selected = scene_.selected;
    const bool is_right = event->key() == Qt::Key_Right;
    switch (event->key()) {
        case Qt::Key_Plus:
        case Qt::Key_Equal: return zoom(0.5, zoom_centre(false));
        case Qt::Key_Minus: return zoom(2, zoom_centre(false));
        // These are held down, and so go in smaller steps.
        case Qt::Key_W: return zoom(0.8, zoom_centre(true));
        case Qt::Key_S: return zoom(1.25, zoom_centre(true));
        case Qt::Key_A: return pan(-0.1);
        case Qt::Key_D: return pan(0.1);
        case Qt::Key_Home: return show_everything();
        case Qt::Key_Left:
        case Qt::Key_Right:
            if (event->modifiers().testFlag(Qt::ShiftModifier)) return pan(is_right ? 0.2 : -0.2);
            return step_along(is_right);
        case Qt::Key_Up:
        case Qt::Key_Down: return step_across(event->key() == Qt::Key_Down);
        case Qt::Key_Space: return fold_by_key();
        case Qt::Key_F:
            return fit(selected ? scene_.timeline->span_of(*selected)
                                : scene_.range.value_or(scene_.timeline->opening_view()));
        case Qt::Key_R: {
            const bool is_in_view = selected && is_a_stretch(*selected) &&
                                    scene_.timeline->span_of(*selected).overlap(scene_.view) > Nanos::zero();
            return pick_range(is_in_view ? scene_.timeline->span_of(*selected) : scene_.view);
        }
        case Qt::Key_Escape: return scene_.range ? pick_range(std::nullopt) : QWidget::keyPressEvent(event);
        case Qt::Key_Return:
        case Qt::Key_Enter:
            if (const auto partner = selected ? scene_.timeline->partner(*selected) : std::nullopt)
                pick(*partner, true);
            return;
        default: QWidget::keyPressEvent(event);
    }
}

}  // namespace pinscope::gui
