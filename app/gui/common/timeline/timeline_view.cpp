#include "app/gui/common/timeline/timeline_view.hpp"

#include <QHelpEvent>
#include <QToolTip>

#include "app/gui/common/files.hpp"
#include "app/gui/common/style.hpp"
#include "app/gui/common/timeline/timeline_painter.hpp"
#include "core/base/text.hpp"
#include "core/report/pictures/roles.hpp"

namespace pinscope::gui {

using analysis::TimelineItem;

TimelineView::TimelineView() {
    setObjectName("timeline");
    setAccessibleName("timeline");
    setAccessibleDescription(help);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumHeight(7 * fontMetrics().height());
    offer_picture(*this);
    connect(scroll_, &QScrollBar::valueChanged, this, [this](int value) {
        scene_.scrolled = value;
        update();
    });
}

void TimelineView::show_timeline(std::shared_ptr<const analysis::Timeline> timeline) {
    scene_ = {.timeline = timeline && !timeline->rows().empty() ? std::move(timeline) : nullptr};
    scroll_->setValue(0);
    if (!scene_.timeline) return lay_out();
    // What would push all else out of view starts folded: many streams or threads, and ranges within ranges.
    constexpr std::size_t most_open = 2;
    constexpr std::size_t few_rows = 10;
    const auto& rows = scene_.timeline->rows();
    for (std::size_t row = 0; row < rows.size(); ++row) {
        std::size_t end = row + 1;
        while (end < rows.size() && rows[end].depth > rows[row].depth) ++end;
        const bool holds_ranges =
            !rows[row].layers.empty() && rows[row].layers.begin()->first.first == analysis::Role::range;
        scene_.is_folded.push_back(
            rows.size() > few_rows && end > row + 1 &&
            (holds_ranges || (!rows[row].curves.empty() && end - row - 1 > most_open)));
    }
    scene_.fold();
    lay_out();
    fit(scene_.timeline->opening_view());
}

void TimelineView::lay_out() {
    const int line = fontMetrics().height();
    int names = 0;
    for (const std::size_t shown :
         std::span(scene_.shown).first(std::min<std::size_t>(scene_.shown.size(), 500))) {
        const analysis::TimelineRow& row = scene_.timeline->rows()[shown];
        names = std::max(
            names, timeline_indent * (row.depth + 1) +
                       fontMetrics().horizontalAdvance(qt(row.name + (row.is_link ? ", to 00.0 GB/s" : ""))));
    }
    scene_.bars = rect().adjusted(std::min(names, width() / 4) + 12, line + 2,
                                  -scroll_->sizeHint().width() - 2, -line - 3);
    const auto count = static_cast<int>(std::max<std::size_t>(scene_.shown.size(), 1));
    scene_.row_height = std::clamp(scene_.bars.height() / count, line + 3, 3 * line);
    scroll_->setGeometry(scene_.bars.right() + 3, scene_.bars.top(), scroll_->sizeHint().width(),
                         scene_.bars.height());
    scroll_->setRange(0, std::max(0, count * scene_.row_height - scene_.bars.height()));
    scroll_->setPageStep(scene_.bars.height());
    scroll_->setSingleStep(scene_.row_height);
    scroll_->setVisible(scroll_->maximum() > 0);
    redraw();
}

void TimelineView::redraw() {
    update();
    emit scene_changed();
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
    redraw();
}

void TimelineView::fit(trace::Span span) {
    set_view({span.start - span.duration() / 40, span.end + span.duration() / 40});
}

void TimelineView::toggle_fold(std::size_t row) {
    if (!scene_.can_fold(row)) return;
    scene_.is_folded[row] = !scene_.is_folded[row];
    scene_.fold();
    lay_out();
}

void TimelineView::reveal(TimelineItem item, bool zooms) {
    const std::size_t row = scene_.timeline->row_of(item);
    while (scene_.shown[scene_.line_of[row]] != row) toggle_fold(scene_.shown[scene_.line_of[row]]);
    const int top = static_cast<int>(scene_.line_of[row]) * scene_.row_height;
    scroll_->setValue(
        std::min(top, std::max(scene_.scrolled, top + scene_.row_height - scene_.bars.height())));

    const trace::Span span = scene_.timeline->span_of(item);
    Nanos length = scene_.view.duration();
    constexpr int least_pixels = 6;
    if (zooms && (span.duration() < least_pixels * scene_.pixel() || span.duration() > length))
        length = std::max<Nanos>(span.duration() * (span.duration() > length ? 2 : 8),
                                 std::chrono::microseconds(20));
    const bool is_out = zooms ? span.start < scene_.view.start || span.end > scene_.view.end
                              : span.end < scene_.view.start || span.start > scene_.view.end;
    const Nanos start = span.start - std::max(length - span.duration(), length / 8) / 2;
    if (is_out || length != scene_.view.duration()) set_view({start, start + length});
}

void TimelineView::show_marks(std::shared_ptr<const analysis::Matches> marked) {
    scene_.marked = std::move(marked);
    redraw();
}

void TimelineView::show_selected(std::optional<TimelineItem> item) {
    scene_.selected = item;
    redraw();
}

void TimelineView::show_range(std::optional<trace::Span> range) {
    scene_.range = range;
    redraw();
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
    const auto row = scene_.bars.contains(position) ? scene_.row_at(position.y()) : std::nullopt;
    if (!row) return std::nullopt;
    const Nanos time = scene_.time_at(position.x());
    std::optional<TimelineItem> nearest;
    Nanos least = 4 * scene_.pixel() + Nanos(1);
    for (const auto& item : {next_in(*row, time + Nanos(1), false), next_in(*row, time, true)}) {
        if (!item) continue;
        const trace::Span span = scene_.timeline->span_of(*item);
        if (const Nanos distance = std::max(span.start - time, time - span.end); distance < least)
            std::tie(least, nearest) = std::pair(distance, item);
    }
    return nearest;
}

QString TimelineView::tooltip_at(QPoint position) const {
    if (const auto item = item_at(position)) return qt(printable(scene_.timeline->details(*item)));
    const auto row = scene_.row_at(position.y());
    if (!row) return {};
    const analysis::TimelineRow& under = scene_.timeline->rows()[*row];
    QStringList amounts;
    for (const auto& [role, curve] : under.curves) {
        const double amount =
            curve.rates({scene_.time_at(position.x() - 1), scene_.time_at(position.x() + 1)}, 1).front();
        if (amount > 1e-9 && position.x() >= scene_.bars.left())
            amounts.append(qt(report::look_of(role).name) + ' ' +
                           (under.is_link ? qt(format_number(amount) + " GB/s")
                                          : QString("%1%").arg(100 * amount, 0, 'f', 0)));
    }
    return qt(under.name) + (amounts.isEmpty() ? "" : ": " + amounts.join(", "));
}

bool TimelineView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto& hover = dynamic_cast<QHelpEvent&>(*event);
    QToolTip::showText(hover.globalPos(), plain_tooltip(tooltip_at(hover.pos())), this);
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

}  // namespace pinscope::gui
