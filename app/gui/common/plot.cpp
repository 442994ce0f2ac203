#include "app/gui/common/plot.hpp"

#include "app/gui/common/axes.hpp"
#include "app/gui/common/files.hpp"
#include "app/gui/common/style.hpp"

namespace pinscope::gui {
namespace {

using report::Chart;

void set_up_axis(QCPAxis& drawn, const Chart::Axis& axis, Chart::Range range) {
    const std::array logarithmic{log_number_ticker, log_bytes_ticker, log_time_ticker};
    const std::array linear{linear_number_ticker, linear_bytes_ticker, linear_time_ticker};
    drawn.setScaleType(axis.is_logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    drawn.setTicker((axis.is_logarithmic ? logarithmic : linear).at(static_cast<std::size_t>(axis.unit))());
    drawn.setLabel(qt(axis.label));
    drawn.setRange(range.low, range.high);
}

}  // namespace

Plot::Plot() {
    match_palette();
    offer_picture(*this);
}

void Plot::changeEvent(QEvent* event) {
    QCustomPlot::changeEvent(event);
    if (event->type() != QEvent::PaletteChange && event->type() != QEvent::FontChange) return;
    match_palette();
    replot(rpQueuedReplot);
}

void Plot::match_palette() {
    const QColor text = palette().color(QPalette::Text);
    setBackground(palette().brush(QPalette::Base));
    for (QCPAxis* axis : {xAxis, yAxis}) {
        axis->setBasePen(faded(text, 110));
        axis->setTickPen(faded(text, 110));
        axis->setSubTicks(false);
        axis->setLabelColor(text);
        axis->setTickLabelColor(text);
        axis->setLabelFont(font());
        axis->setTickLabelFont(font());
        axis->grid()->setPen(faded(text, 24));
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
    legend->setBrush(Qt::NoBrush);
    legend->setBorderPen(Qt::NoPen);
    legend->setTextColor(text);
    legend->setFont(font());
}

ChartPlot::ChartPlot(const Chart& chart) {
    setObjectName("chart");
    setAccessibleName(qt(chart.title));
    setFocusPolicy(Qt::StrongFocus);
    setMinimumHeight(200);
    set_up_axis(*xAxis, chart.x, chart.x_range());
    set_up_axis(*yAxis, chart.y, chart.y_range());
    for (const auto& series : chart.series)
        series.look == Chart::Look::bars ? add_bars(chart, series) : add_line(series);
    put_legend_beside(*this);
}

void ChartPlot::add_bars(const Chart& chart, const Chart::Series& series) {
    auto* key = new QCPBars(xAxis, yAxis);
    key->setName(qt(series.name));
    key->setBrush(colour_of(series.kind));
    key->setPen(Qt::NoPen);
    for (const auto& point : series.points) {
        const Chart::Range edges = report::bar_edges(chart, series, point.x);
        auto* bar = new QCPItemRect(this);
        bar->topLeft->setCoords(edges.low, point.y);
        bar->bottomRight->setCoords(edges.high, yAxis->range().lower);
        bar->setBrush(key->brush());
        bar->setPen(Qt::NoPen);
    }
}

void ChartPlot::add_line(const Chart::Series& series) {
    constexpr std::array shapes{QCPScatterStyle::ssCircle,   QCPScatterStyle::ssSquare,
                                QCPScatterStyle::ssTriangle, QCPScatterStyle::ssDiamond,
                                QCPScatterStyle::ssCross,    QCPScatterStyle::ssPlus};
    QCPGraph* line = addGraph();
    line->setName(qt(series.name));
    for (const auto& point : series.points) line->addData(point.x, point.y);
    const QColor colour = colour_of(series.kind);
    line->setPen(QPen(colour, 1.4, series.look == Chart::Look::dashes ? Qt::DashLine : Qt::SolidLine));
    const bool is_dots = series.look == Chart::Look::dots;
    if (is_dots) line->setLineStyle(QCPGraph::lsNone);
    if (series.look == Chart::Look::steps) line->setLineStyle(QCPGraph::lsStepLeft);
    if (is_dots || series.look == Chart::Look::line) {
        line->setScatterStyle(QCPScatterStyle(shapes.at(series.marker % shapes.size()), QPen(colour, 1.3),
                                              is_dots ? QBrush(colour) : QBrush(), is_dots ? 9 : 6));
    }
}

}  // namespace pinscope::gui
