#include "app/gui/common/timeline_plot.hpp"

#include <QToolTip>

#include "app/gui/common/axes.hpp"
#include "app/gui/common/style.hpp"

namespace pinscope::gui {

class TimelinePlot::Bars : public QCPLayerable {
public:
    explicit Bars(TimelinePlot* plot) : QCPLayerable(plot), plot_(plot) {}

protected:
    [[nodiscard]] QRect clipRect() const override { return plot_->axisRect()->rect(); }
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }

    void draw(QCPPainter* painter) override {
        painter->setFont(plot_->font());
        painter->setPen(QColor(Qt::white));
        for (std::size_t row = 0; row < plot_->rows_.size(); ++row) {
            for (const auto& bar : plot_->rows_[row].bars) {
                const QRectF box = plot_->rectangle_of(bar, row).intersected(clipRect());
                if (box.isEmpty()) continue;
                const bool has_gap = box.width() > 4 && !bar.label.empty();
                painter->fillRect(box.adjusted(0, 0, has_gap ? -1 : 0, 0), colour_of(bar.kind));
                const QString label = qt(bar.label);
                if (box.width() > 30 && box.width() > painter->fontMetrics().horizontalAdvance(label) + 6) {
                    painter->drawText(box, Qt::AlignCenter, label);
                }
            }
        }
    }

private:
    TimelinePlot* plot_;
};

TimelinePlot::TimelinePlot() {
    setObjectName("timeline");
    setMinimumHeight(150);
    match_palette(*this);
    put_legend_on_top(*this);
    xAxis->setTicker(linear_time_ticker());
    setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    axisRect()->setRangeDrag(Qt::Horizontal);
    axisRect()->setRangeZoom(Qt::Horizontal);
    new Bars(this);  // The plot owns it.

    const auto add_key = [&](std::optional<trace::HostKind> kind, std::string_view name) {
        auto* key = new QCPBars(xAxis, yAxis);
        key->setName(qt(name));
        key->setBrush(colour_of(kind));
        key->setPen(Qt::NoPen);
    };
    for (const auto kind : {trace::HostKind::pageable, trace::HostKind::pinned, trace::HostKind::mapped}) {
        add_key(kind, trace::name(kind));
    }
    add_key(std::nullopt, "other work, and the link's measured rate");
    show_rows({});
}

void TimelinePlot::show_rows(std::vector<analysis::TimelineRow> rows) {
    rows_ = std::move(rows);
    QStringList names;
    for (const auto& row : rows_) names.append(qt(row.name));
    label_rows(*yAxis, names);
    xAxis->setTickLabels(!rows_.empty());
    show_everything();
}

void TimelinePlot::show_everything() {
    double end = 1;
    for (const auto& row : rows_) {
        for (const auto& bar : row.bars) {
            // Link samples have no label, and reach far past a short pass.
            if (!bar.label.empty()) end = std::max(end, as_double(bar.span.end));
        }
    }
    xAxis->setRange(-0.01 * end, 1.02 * end);
    replot(rpQueuedReplot);
}

QRectF TimelinePlot::rectangle_of(const analysis::TimelineBar& bar, std::size_t row) const {
    const double bottom = static_cast<double>(row) + 0.42;
    const double left = xAxis->coordToPixel(as_double(bar.span.start));
    const double right = std::max(left + 1, xAxis->coordToPixel(as_double(bar.span.end)));
    return {QPointF(left, yAxis->coordToPixel(bottom - (0.84 * bar.height))),
            QPointF(right, yAxis->coordToPixel(bottom))};
}

const analysis::TimelineBar* TimelinePlot::bar_at(QPoint position) const {
    const auto row = static_cast<std::size_t>(std::lround(yAxis->pixelToCoord(position.y())));
    if (row >= rows_.size() || !axisRect()->rect().contains(position)) return nullptr;
    for (const auto& bar : rows_[row].bars) {
        const QRectF box = rectangle_of(bar, row);
        if (box.left() - 1 <= position.x() && position.x() <= box.right() + 1) return &bar;
    }
    return nullptr;
}

bool TimelinePlot::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QCustomPlot::event(event);
    const auto& help = dynamic_cast<QHelpEvent&>(*event);
    const auto* bar = bar_at(help.pos());
    QToolTip::showText(help.globalPos(), bar != nullptr ? plain_tooltip(qt(bar->detail)) : QString(), this);
    return true;
}

void TimelinePlot::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    show_everything();
}

}  // namespace pinscope::gui
