#include "app/gui/common/timeline_painter.hpp"

#include <QPalette>

#include "app/gui/common/style.hpp"
#include "core/base/text.hpp"

namespace pinscope::gui {
namespace {

std::string format_rate(double gb_per_s) {
    if (gb_per_s >= 0.1) return format_number(gb_per_s) + " GB/s";
    return gb_per_s >= 1e-4 ? format_number(gb_per_s * 1e3) + " MB/s"
                            : format_number(gb_per_s * 1e6) + " kB/s";
}

constexpr int traffic_column = 3;
constexpr int narrowest_labelled = 44;

class TimelinePainter {
public:
    TimelinePainter(QPainter& painter, const QPalette& palette, const TimelineScene& scene)
        : painter_(&painter),
          scene_(&scene),
          ink_(palette.color(QPalette::Text)),
          accent_(palette.color(QPalette::Highlight)),
          line_(painter.fontMetrics().height()) {}

    void paint() const {
        const QRect bars = scene_->bars;
        paint_key();
        paint_axis();
        const auto& rows = scene_->timeline->rows();
        for (auto row = static_cast<std::size_t>(scene_->scrolled / scene_->row_height);
             row < rows.size() && scene_->top_of(row) < bars.bottom(); ++row) {
            painter_->setClipRect(0, bars.top(), bars.right() + 1, bars.height());
            const QRect name(0, scene_->top_of(row), bars.left() - 6, scene_->row_height);
            if (row % 2 == 1)
                painter_->fillRect(bars.left(), name.top(), bars.width(), name.height(), faded(ink_, 10));
            paint_layers(row);
            const double peak = rows[row].traffic.empty() ? 0 : paint_traffic(row);
            const QString title = qt(rows[row].name + (peak > 0 ? ", to " + format_rate(peak) : ""));
            painter_->setPen(ink_);
            painter_->drawText(name, Qt::AlignRight | Qt::AlignVCenter,
                               painter_->fontMetrics().elidedText(title, Qt::ElideMiddle, name.width()));
        }
        painter_->setClipRect(bars);
        paint_selection();
    }

private:
    void paint_key() const {
        using enum trace::HostKind;
        int x = scene_->bars.left();
        painter_->setPen(ink_);
        for (const auto kind : {pageable, pinned, mapped, managed, none}) {
            const QString name = kind == none ? "other, or of unknown kind" : qt(trace::name(kind));
            painter_->fillRect(x, line_ / 2 - 3, 10, 10, colour_of(kind));
            painter_->drawText(x + 14, line_ - 1, name);
            x += 30 + painter_->fontMetrics().horizontalAdvance(name);
        }
    }

    void paint_axis() const {
        const QRect bars = scene_->bars;
        const Nanos origin = scene_->timeline->extent().start;
        const double rough = std::max(1.0, as_double(scene_->view.duration()) * line_ * 8 / bars.width());
        double step = std::pow(10, std::floor(std::log10(rough)));
        for (const double factor : {2.0, 2.5, 2.0}) step *= step < rough ? factor : 1;
        const Nanos stride(std::llround(step));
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

    void paint_layers(std::size_t row) const {
        painter_->setPen(Qt::white);
        for (const auto& [layer, index] : scene_->timeline->rows()[row].layers) {
            const QColor colour = colour_of(layer.first);
            for (const auto& piece : index.pieces(scene_->view, scene_->pixel())) {
                const analysis::TimelineItem item{layer.second, piece.number.value_or(0)};
                QRect box = scene_->box_of(piece.span, row);
                if (box.width() > 3) box.setWidth(box.width() - 1);
                painter_->fillRect(box, colour);
                if (!piece.number || box.width() < narrowest_labelled) continue;
                const QString label = qt(printable(scene_->timeline->label(item).substr(0, 200)));
                painter_->drawText(
                    box, Qt::AlignCenter,
                    painter_->fontMetrics().elidedText(label, Qt::ElideRight, box.width() - 4));
            }
        }
        const auto marked = scene_->marked.find(row);
        if (marked == scene_->marked.end()) return;
        for (const auto& piece : marked->second.pieces(scene_->view, scene_->pixel())) {
            const QRect box = scene_->box_of(piece.span, row);
            painter_->fillRect(box.left(), box.bottom() - 1, box.width(), 3, ink_);
        }
    }

    /// Returns the GB/s at the top of the row.
    [[nodiscard]] double paint_traffic(std::size_t row) const {
        const QRect bars = scene_->bars;
        const auto columns = static_cast<std::size_t>(std::max(bars.width() / traffic_column, 1));
        std::vector<std::pair<QColor, std::vector<double>>> stacked;
        std::vector<double> sums(columns);
        for (const auto& [kind, curve] : scene_->timeline->rows()[row].traffic) {
            std::ranges::transform(sums, curve.rates(scene_->view, static_cast<int>(columns)), sums.begin(),
                                   std::plus());
            stacked.emplace(stacked.begin(), colour_of(kind), sums);
        }
        const double peak = std::ranges::max(sums);
        if (peak <= 0) return 0;
        const QRect box = scene_->box_of(scene_->view, row);
        for (const auto& [colour, rates] : stacked) {
            for (std::size_t column = 0; column < columns; ++column) {
                const auto height = static_cast<int>(std::ceil(box.height() * rates[column] / peak));
                const int x =
                    bars.left() + static_cast<int>(column * static_cast<std::size_t>(bars.width()) / columns);
                if (height > 0)
                    painter_->fillRect(x, box.bottom() + 1 - height, traffic_column + 1, height, colour);
            }
        }
        return peak;
    }

    void paint_selection() const {
        if (scene_->range) {
            const QRect box = scene_->box_of(*scene_->range, 0);
            painter_->setPen(accent_);
            painter_->setBrush(faded(accent_, 60));
            painter_->drawRect(box.left(), scene_->bars.top() - 1, box.width(), scene_->bars.height() + 1);
        }
        if (!scene_->selected) return;
        const auto& timeline = *scene_->timeline;
        const auto outline = [&](analysis::TimelineItem item) {
            const QRect box = scene_->box_of(timeline.span_of(item), timeline.row_of(item));
            painter_->drawRect(box.adjusted(-1, -1, 0, 0));
            return QPoint(box.left(), box.center().y());
        };
        painter_->setPen(QPen(ink_, 2));
        painter_->setBrush(Qt::NoBrush);
        const QPoint own = outline(*scene_->selected);
        painter_->setPen(QPen(ink_, 1));
        if (const auto partner = timeline.partner(*scene_->selected))
            painter_->drawLine(own, outline(*partner));
    }

    QPainter* painter_;
    const TimelineScene* scene_;
    QColor ink_;
    QColor accent_;
    int line_;
};

}  // namespace

QRect TimelineScene::box_of(trace::Span span, std::size_t row) const {
    const auto x = [&](Nanos time) {
        if (time < view.start - pixel()) return bars.left();
        return static_cast<int>(std::clamp<double>(x_of(time), bars.left(), bars.right() + 3));
    };
    if (span.end < view.start) return {bars.left() - 5, top_of(row) + 2, 1, row_height - 4};
    return {x(span.start), top_of(row) + 2, std::max(1, x(span.end) - x(span.start)), row_height - 4};
}

void paint_timeline(QPainter& painter, const QPalette& palette, const TimelineScene& scene) {
    TimelinePainter(painter, palette, scene).paint();
}

}  // namespace pinscope::gui
