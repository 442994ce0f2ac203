#include "app/gui/common/timeline/timeline_painter.hpp"

#include <QPalette>
#include <set>

#include "app/gui/common/style.hpp"
#include "core/base/text.hpp"
#include "core/report/chart.hpp"
#include "core/report/pictures/roles.hpp"

namespace pinscope::gui {
namespace {

using analysis::Role;
using analysis::TimelineItem;

constexpr int curve_column = 2;
constexpr int narrowest_labelled = 40;
/// In GB/s. On a lesser scale, a few bytes would look like a full link.
constexpr double least_link_scale = 1;

class TimelinePainter {
public:
    TimelinePainter(QPainter& painter, const QPalette& palette, const TimelineScene& scene)
        : painter_(&painter),
          palette_(&palette),
          scene_(&scene),
          timeline_(scene.timeline.get()),
          ink_(palette.color(QPalette::Text)),
          accent_(palette.color(QPalette::Highlight)),
          line_(painter.fontMetrics().height()) {}

    void paint() {
        const QRect bars = scene_->bars;
        painter_->setPen(ink_);
        paint_axis();
        scale_link();
        painter_->save();
        painter_->setClipRect(0, bars.top(), bars.right() + 1, bars.height());
        for (auto line = static_cast<std::size_t>(scene_->scrolled / scene_->row_height);
             line < scene_->shown.size() && scene_->top_of(scene_->shown[line]) < bars.bottom(); ++line) {
            const std::size_t row = scene_->shown[line];
            if (line % 2 == 1)
                painter_->fillRect(0, scene_->top_of(row), bars.right(), scene_->row_height, faded(ink_, 10));
            paint_name(row);
            paint_layers(row);
            paint_curves(row);
            paint_marks(row);
        }
        painter_->setClipRect(bars);
        paint_range();
        if (scene_->selected) paint_selected(*scene_->selected);
        painter_->restore();
        paint_key();
    }

private:
    /// Of what is in view, with the kinds of memory first.
    void paint_key() const {
        int x = 6;
        painter_->setPen(ink_);
        for (const Role role : seen_ | std::views::reverse) {
            const QString name = qt(report::look_of(role).name);
            const int width = 14 + painter_->fontMetrics().horizontalAdvance(name);
            if (role == Role::step || role == Role::warm_up || role == Role::slow_step ||
                x + width > scene_->bars.right())
                continue;
            painter_->fillRect(x, line_ / 2 - 4, 10, 10, colour_of(role, *palette_));
            painter_->drawText(x + 14, line_ - 2, name);
            x += width + 12;
        }
    }

    void paint_axis() const {
        const QRect bars = scene_->bars;
        const Nanos origin = timeline_->extent().start;
        const Nanos stride(std::llround(report::round_step(
            std::max(1.0, as_double(scene_->view.duration()) * line_ * 8 / bars.width()))));
        for (Nanos tick =
                 std::max(Nanos(), scene_->view.start - origin + stride - Nanos(1)) / stride * stride;
             origin + tick <= scene_->view.end; tick += stride) {
            const auto x = static_cast<int>(scene_->x_of(origin + tick));
            painter_->fillRect(x, bars.top(), 1, bars.height() + 3, faded(ink_, 36));
            const QString label = exact_time_label(as_double(tick));
            const int width = painter_->fontMetrics().horizontalAdvance(label);
            if (x + width / 2 <= bars.right() + 6)
                painter_->drawText(x - width / 2, bars.bottom() + line_, label);
        }
    }

    /// All the link's rows have one scale, so that their heights compare.
    void scale_link() {
        for (const std::size_t row : timeline_->link_rows()) {
            const StackedCurves& curves =
                link_.try_emplace(row, timeline_->rows()[row], scene_->view, scene_->bars.width())
                    .first->second;
            link_scale_ = std::max(link_scale_, curves.peak);
        }
    }

    void paint_name(std::size_t row) const {
        const analysis::TimelineRow& named = timeline_->rows()[row];
        const int left = 4 + timeline_indent * (named.depth + 1);
        const QRect box(left, scene_->top_of(row), scene_->bars.left() - left - 4, scene_->row_height);
        const QString scale = named.is_link ? qt(", to " + format_number(link_scale_) + " GB/s") : "";
        painter_->setPen(ink_);
        painter_->drawText(
            box, Qt::AlignVCenter,
            painter_->fontMetrics().elidedText(qt(named.name) + scale, Qt::ElideLeft, box.width()));
        if (!scene_->can_fold(row)) return;
        const QPointF at(left - 7, box.center().y() + 1);
        const QPolygonF mark = scene_->is_folded[row] ? QPolygonF({{-2, -4}, {3, 0}, {-2, 4}})
                                                      : QPolygonF({{-4, -2}, {4, -2}, {0, 3}});
        painter_->setPen(Qt::NoPen);
        painter_->setBrush(faded(ink_, 170));
        painter_->drawPolygon(mark.translated(at));
    }

    void paint_layers(std::size_t row) {
        for (const auto& [layer, index] : timeline_->rows()[row].layers) {
            const auto [role, kind] = layer;
            const QColor colour = colour_of(role, *palette_);
            painter_->setPen(role == Role::idle ? ink_
                                                : QColor(qt(report::look_of(role).label_ink().colour)));
            const auto pieces = index.pieces(scene_->view, scene_->pixel());
            if (!pieces.empty()) seen_.insert(role);
            for (const auto& piece : pieces) {
                QRect box = scene_->box_of(piece.span, row);
                if (box.width() > 3) box.setWidth(box.width() - 1);
                painter_->fillRect(box, colour);
                if (piece.number) paint_label({kind, *piece.number}, box);
            }
        }
    }

    void paint_label(TimelineItem item, QRect box) const {
        const bool is_step = item.kind == TimelineItem::Kind::step;
        if (box.width() < (is_step ? narrowest_labelled / 3 : narrowest_labelled)) return;
        const QFontMetrics metrics = painter_->fontMetrics();
        QString label = qt(printable(timeline_->label(item).substr(0, 200)));
        if (is_step && metrics.horizontalAdvance(label) > box.width() - 4)
            label = label.section(' ', 1, 1).remove(',');
        if (is_step && metrics.horizontalAdvance(label) > box.width()) return;
        painter_->drawText(box, Qt::AlignCenter,
                           is_step ? label : metrics.elidedText(label, Qt::ElideRight, box.width() - 4));
    }

    void paint_curves(std::size_t row) {
        const analysis::TimelineRow& painted = timeline_->rows()[row];
        if (painted.curves.empty()) return;
        const StackedCurves curves =
            painted.is_link ? link_.at(row) : StackedCurves(painted, scene_->view, scene_->bars.width());
        curves.paint(*painter_, *palette_, scene_->box_of(scene_->view, row),
                     painted.is_link ? link_scale_ : 1);
        for (const auto& [role, tops] : curves.tops) seen_.insert(role);
    }

    /// With those of the rows that are folded into it, up to a number that can be drawn in a frame.
    void paint_marks(std::size_t row) const {
        constexpr int most_rows = 16;
        if (!scene_->marked) return;
        const auto& by_row = scene_->marked->by_row();
        auto marks = by_row.lower_bound(row);
        for (int rows = 0; rows < most_rows && marks != by_row.end() &&
                           scene_->line_of[marks->first] == scene_->line_of[row];
             ++rows, ++marks) {
            for (const auto& piece : marks->second.pieces(scene_->view, scene_->pixel())) {
                const QRect box = scene_->box_of(piece.span, row);
                painter_->fillRect(box.left(), box.bottom(), std::max(box.width(), 2), 3, ink_);
            }
        }
    }

    void paint_range() const {
        if (!scene_->range) return;
        const QRect bars = scene_->bars;
        const QRect box = scene_->box_of(*scene_->range, 0);
        // What lies outside is dimmed, so that the colours inside stay true.
        const QColor veil(128, 128, 128, 105);
        painter_->fillRect(QRect(bars.topLeft(), QPoint(box.left(), bars.bottom())), veil);
        painter_->fillRect(QRect(QPoint(box.right() + 1, bars.top()), bars.bottomRight()), veil);
        for (const auto& [time, x] :
             {std::pair(scene_->range->start, box.left() - 1), {scene_->range->end, box.right()}}) {
            if (time >= scene_->view.start) painter_->fillRect(x, bars.top(), 2, bars.height(), accent_);
        }
    }

    void paint_selected(TimelineItem selected) const {
        const auto box_of = [&](TimelineItem item) {
            return scene_->box_of(timeline_->span_of(item), timeline_->row_of(item));
        };
        painter_->setBrush(Qt::NoBrush);
        painter_->setPen(QPen(ink_, 2));
        painter_->drawRect(box_of(selected).adjusted(-1, 0, 0, 0));
        for (const auto& [from, to] : timeline_->arrows(selected)) {
            // A wait points back from its end to the end of what it waited for.
            const bool is_awaited = timeline_->partner(to) != from;
            const QRect call = box_of(from);
            const QRect work = box_of(to);
            painter_->setPen(QPen(ink_, 1));
            painter_->setBrush(Qt::NoBrush);
            for (const QRect& box : {call, work}) painter_->drawRect(box.adjusted(-1, 0, 0, 0));
            const bool is_upwards = work.top() < call.top();
            paint_arrow(
                QLineF(is_awaited ? call.right() : call.left(), is_upwards ? call.top() : call.bottom(),
                       is_awaited ? work.right() : work.left(), is_upwards ? work.bottom() + 1 : work.top()),
                is_awaited);
        }
    }

    void paint_arrow(QLineF shaft, bool is_dashed) const {
        painter_->save();
        painter_->setRenderHint(QPainter::Antialiasing);
        painter_->setPen(QPen(ink_, 1.4, is_dashed ? Qt::DashLine : Qt::SolidLine));
        painter_->drawLine(shaft);
        painter_->translate(shaft.p2());
        painter_->rotate(-shaft.angle());
        painter_->setPen(Qt::NoPen);
        painter_->setBrush(ink_);
        painter_->drawPolygon(QPolygonF({{0, 0}, {-9, -4}, {-9, 4}}));
        painter_->restore();
    }

    QPainter* painter_;
    const QPalette* palette_;
    const TimelineScene* scene_;
    const analysis::Timeline* timeline_;
    QColor ink_;
    QColor accent_;
    int line_;
    std::map<std::size_t, StackedCurves> link_;
    double link_scale_ = least_link_scale;
    std::set<Role> seen_;
};

}  // namespace

QColor colour_of(Role role, const QPalette& palette) {
    const QColor colour(qt(report::look_of(role).colour));
    const bool is_dark = palette.color(QPalette::Base).lightness() < 100;
    return role == Role::idle && is_dark ? colour.darker(340) : readable(colour, palette);
}

StackedCurves::StackedCurves(const analysis::TimelineRow& row, trace::Span view, int width) {
    std::vector<double> sums(static_cast<std::size_t>(std::max(width / curve_column, 1)));
    for (const auto& [role, curve] : row.curves) {
        const auto rates = curve.rates(view, static_cast<int>(sums.size()));
        if (std::ranges::max(rates) <= 0) continue;
        std::ranges::transform(sums, rates, sums.begin(), std::plus());
        tops.emplace_back(role, sums);
    }
    peak = std::ranges::max(sums);
}

void StackedCurves::paint(QPainter& painter, const QPalette& palette, QRect box, double full) const {
    for (const auto& [role, values] : tops | std::views::reverse) {
        const QColor colour = colour_of(role, palette);
        const auto edge = [&, count = values.size()](std::size_t column) {
            return box.left() + static_cast<int>(column * static_cast<std::size_t>(box.width()) / count);
        };
        for (std::size_t column = 0; column < values.size(); ++column) {
            // Anything at all gets a pixel, and what is only rounding does not.
            const double exact = box.height() * values[column] / full;
            const int height =
                exact > 1e-9 ? std::clamp(static_cast<int>(std::lround(exact)), 1, box.height()) : 0;
            if (height > 0)
                painter.fillRect(edge(column), box.bottom() + 1 - height, edge(column + 1) - edge(column),
                                 height, colour);
        }
    }
}

void paint_timeline(QPainter& painter, const QPalette& palette, const TimelineScene& scene) {
    TimelinePainter(painter, palette, scene).paint();
}

}  // namespace pinscope::gui
