#include "app/gui/common/timeline_view.hpp"

#include <QKeyEvent>
#include <QToolTip>

#include "app/gui/common/files.hpp"
#include "app/gui/common/style.hpp"
#include "core/base/text.hpp"

namespace pinscope::gui {
namespace {

using analysis::TimelineItem;

Nanos scaled(Nanos time, double factor) {
    return Nanos(std::llround(as_double(time) * factor));
}

trace::Span shifted(trace::Span span, Nanos by) {
    return {span.start + by, span.end + by};
}

}  // namespace

TimelineView::TimelineView() {
    setObjectName("timeline");
    setAccessibleName("timeline");
    setAccessibleDescription(help);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumHeight(8 * fontMetrics().height());
    offer_picture(*this);
    connect(scroll_, &QScrollBar::valueChanged, this, [this](int value) {
        scene_.scrolled = value;
        update();
    });
}

void TimelineView::show_timeline(std::shared_ptr<const analysis::Timeline> timeline) {
    scene_ = {.timeline = timeline && !timeline->rows().empty() ? std::move(timeline) : nullptr};
    scroll_->setValue(0);
    lay_out();
    show_everything();
}

void TimelineView::lay_out() {
    const int line = fontMetrics().height();
    const auto rows =
        scene_.timeline ? std::span(scene_.timeline->rows()) : std::span<const analysis::TimelineRow>();
    int names = 0;
    for (const auto& row : rows.first(std::min<std::size_t>(rows.size(), 500)))
        names = std::max(names, fontMetrics().horizontalAdvance(
                                    qt(row.name + (row.traffic.empty() ? "" : ", to 0.000 GB/s"))));
    scene_.bars = rect().adjusted(std::min(names, width() / 4) + 14, line + 5,
                                  -scroll_->sizeHint().width() - 2, -line - 5);
    const auto count = static_cast<int>(std::max<std::size_t>(rows.size(), 1));
    scene_.row_height = std::clamp(scene_.bars.height() / count, line + 4, 2 * line);
    scroll_->setGeometry(scene_.bars.right() + 3, scene_.bars.top(), scroll_->sizeHint().width(),
                         scene_.bars.height());
    scroll_->setRange(0, std::max(0, count * scene_.row_height - scene_.bars.height()));
    scroll_->setPageStep(scene_.bars.height());
    scroll_->setSingleStep(scene_.row_height);
    scroll_->setVisible(scroll_->maximum() > 0);
    update();
}

void TimelineView::show_everything() {
    set_view({Nanos::zero(), Nanos::max()});
}

void TimelineView::set_view(trace::Span view) {
    if (!scene_.timeline) return;
    const trace::Span extent = scene_.timeline->extent();
    const Nanos margin = extent.duration() / 100 + Nanos(50);
    const Nanos length = std::clamp(view.duration(), Nanos(100), extent.duration() + 2 * margin);
    const Nanos start = std::clamp(view.start, extent.start - margin, extent.end + margin - length);
    scene_.view = {start, start + length};
    update();
}

void TimelineView::set_range(std::optional<trace::Span> range) {
    scene_.range = range;
    update();
    emit range_changed();
}

void TimelineView::zoom(double factor, Nanos fixed) {
    if (factor < 1 && scene_.view.duration() <= Nanos(100)) return;
    set_view(
        {fixed - scaled(fixed - scene_.view.start, factor), fixed + scaled(scene_.view.end - fixed, factor)});
}

void TimelineView::reveal(trace::Span span, std::size_t row) {
    if (span.end < scene_.view.start || span.start > scene_.view.end)
        set_view(shifted(scene_.view, span.start - scene_.view.start - scene_.view.duration() / 3));
    const int top = static_cast<int>(row) * scene_.row_height;
    scroll_->setValue(
        std::min(top, std::max(scene_.scrolled, top + scene_.row_height - scene_.bars.height())));
    update();
}

void TimelineView::mark(trace::Id<trace::Site> site) {
    if (!scene_.timeline) return;
    scene_.marked = scene_.timeline->work_of(site);
    if (scene_.selected &&
        scene_.timeline->trace().code.site_of(scene_.timeline->stack_of(*scene_.selected)) != site)
        scene_.selected.reset();
    update();
    if (scene_.selected || scene_.marked.empty()) return;
    const auto& [row, work] = *scene_.marked.begin();
    const auto next = work.after(scene_.view.start);
    reveal((next ? next : work.after(Nanos::min()))->span, row);
}

void TimelineView::select(TimelineItem item) {
    scene_.selected = item;
    reveal(scene_.timeline->span_of(item), scene_.timeline->row_of(item));
    emit picked(item);
}

std::optional<TimelineItem> TimelineView::next_in(std::size_t row, Nanos time, bool forwards) const {
    std::optional<TimelineItem> nearest;
    Nanos least = Nanos::max();
    for (const auto& [layer, index] : scene_.timeline->rows()[row].layers) {
        const auto piece = forwards ? index.after(time) : index.before(time);
        if (!piece || std::chrono::abs(piece->span.start - time) >= least) continue;
        least = std::chrono::abs(piece->span.start - time);
        nearest = {layer.second, *piece->number};
    }
    return nearest;
}

std::optional<TimelineItem> TimelineView::item_at(QPoint position) const {
    if (!scene_.timeline || !scene_.bars.contains(position)) return std::nullopt;
    const auto row = static_cast<std::size_t>((position.y() - scene_.top_of(0)) / scene_.row_height);
    if (row >= scene_.timeline->rows().size()) return std::nullopt;
    const Nanos time = scene_.time_at(position.x());
    std::optional<TimelineItem> nearest;
    Nanos least = 4 * scene_.pixel() + Nanos(1);
    for (const auto& item : {next_in(row, time + Nanos(1), false), next_in(row, time, true)}) {
        if (!item) continue;
        const trace::Span span = scene_.timeline->span_of(*item);
        if (const Nanos distance = std::max(span.start - time, time - span.end); distance < least)
            std::tie(least, nearest) = std::pair(distance, item);
    }
    return nearest;
}

void TimelineView::step_along(bool forwards) {
    if (!scene_.selected) return step_across(true);
    const auto& timeline = *scene_.timeline;
    if (const auto next =
            next_in(timeline.row_of(*scene_.selected), timeline.span_of(*scene_.selected).start, forwards))
        select(*next);
}

void TimelineView::step_across(bool downwards) {
    const auto& timeline = *scene_.timeline;
    const Nanos time = scene_.selected ? timeline.span_of(*scene_.selected).start : scene_.view.start;
    const std::ptrdiff_t step = downwards || !scene_.selected ? 1 : -1;
    for (auto row = scene_.selected ? static_cast<std::ptrdiff_t>(timeline.row_of(*scene_.selected)) + step
                                    : 0;
         row >= 0 && row < std::ssize(timeline.rows()); row += step) {
        for (const bool forwards : {true, false}) {
            if (const auto item =
                    next_in(static_cast<std::size_t>(row), time - Nanos(forwards ? 1 : 0), forwards))
                return select(*item);
        }
    }
}

bool TimelineView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto& hover = dynamic_cast<QHelpEvent&>(*event);
    const auto item = item_at(hover.pos());
    QToolTip::showText(hover.globalPos(),
                       item ? plain_tooltip(qt(printable(scene_.timeline->details(*item)))) : QString(),
                       this);
    return true;
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().brush(QPalette::Base));
    if (hasFocus()) painter.fillRect(0, 0, 2, height(), palette().brush(QPalette::Highlight));
    if (scene_.timeline && scene_.bars.isValid()) return paint_timeline(painter, palette(), scene_);
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(rect(), Qt::AlignCenter, "Nothing was traced.");
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/) {
    lay_out();
}

void TimelineView::wheelEvent(QWheelEvent* event) {
    if (!scene_.timeline) return;
    const QPointF notches = QPointF(event->angleDelta()) / 120;
    if (event->position().x() < scene_.bars.left())
        return scroll_->setValue(scene_.scrolled - static_cast<int>(notches.y() * 3 * scene_.row_height));
    zoom(std::pow(0.75, notches.y()), scene_.time_at(event->position().x()));
    set_view(shifted(scene_.view, scaled(scene_.view.duration(), -notches.x() / 10)));
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || !scene_.timeline) return;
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
        scene_.range = {scene_.time_at(left), scene_.time_at(right)};
        return update();
    }
    set_view(shifted(drag_->view,
                     scaled(drag_->view.duration(), -static_cast<double>(moved.x()) / scene_.bars.width())));
    scroll_->setValue(drag_->scrolled - moved.y());
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
    const auto drag = std::exchange(drag_, std::nullopt);
    if (!drag) return;
    if (drag->selects_range) return set_range(drag->has_moved ? scene_.range : std::nullopt);
    if (const auto item = item_at(event->pos()); item && !drag->has_moved) select(*item);
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
    const auto item = item_at(event->pos());
    if (!item) return show_everything();
    const trace::Span span = scene_.timeline->span_of(*item);
    set_view({span.start - 2 * span.duration(), span.end + 2 * span.duration()});
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
    if (!scene_.timeline) return QWidget::keyPressEvent(event);
    const trace::Span view = scene_.view;
    const Nanos centre =
        scene_.selected ? std::clamp(scene_.timeline->span_of(*scene_.selected).start, view.start, view.end)
                        : view.start + view.duration() / 2;
    const bool is_right = event->key() == Qt::Key_Right;
    switch (event->key()) {
        case Qt::Key_Plus:
        case Qt::Key_Equal: return zoom(0.5, centre);
        case Qt::Key_Minus: return zoom(2, centre);
        case Qt::Key_Home: return show_everything();
        case Qt::Key_Left:
        case Qt::Key_Right:
            if (event->modifiers().testFlag(Qt::ShiftModifier))
                return set_view(shifted(view, view.duration() / (is_right ? 5 : -5)));
            return step_along(is_right);
        case Qt::Key_Up:
        case Qt::Key_Down: return step_across(event->key() == Qt::Key_Down);
        case Qt::Key_R: return set_range(view);
        case Qt::Key_Escape: return set_range(std::nullopt);
        case Qt::Key_Return:
        case Qt::Key_Enter:
            if (const auto partner =
                    scene_.selected ? scene_.timeline->partner(*scene_.selected) : std::nullopt)
                select(*partner);
            return;
        default: QWidget::keyPressEvent(event);
    }
}

}  // namespace pinscope::gui
