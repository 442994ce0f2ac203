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

QPen line_pen(const Chart::Series& series, const QWidget& widget) {
    QPen pen(faded(readable(QColor(qt(series.colour())), widget.palette()), series.is_faint ? 100 : 255),
             1.6 * type_scale(widget), series.look == Chart::Look::dashes ? Qt::DashLine : Qt::SolidLine,
             Qt::FlatCap);
    if (!series.dashes.empty()) pen.setDashPattern({series.dashes.begin(), series.dashes.end()});
    return pen;
}

QCPScatterStyle marker_style(const Chart::Series& series, const QWidget& widget) {
    const bool is_dots = series.look == Chart::Look::dots;
    if (!is_dots && series.look != Chart::Look::line) return {};
    constexpr std::array shapes{QCPScatterStyle::ssCircle,          QCPScatterStyle::ssSquare,
                                QCPScatterStyle::ssTriangle,        QCPScatterStyle::ssDiamond,
                                QCPScatterStyle::ssCross,           QCPScatterStyle::ssPlus,
                                QCPScatterStyle::ssTriangleInverted};
    const auto marker = static_cast<std::size_t>(series.marker);
    const QColor colour = line_pen(series, widget).color();
    const bool is_solid = (is_dots || marker >= shapes.size()) && !series.is_faint;
    return {shapes.at(marker % shapes.size()), QPen(colour, 1.4 * type_scale(widget)),
            is_solid ? QBrush(colour) : widget.palette().base(), (is_dots ? 9 : 7) * type_scale(widget)};
}

}  // namespace

QIcon icon_of(const Chart::Series& series, const QWidget& beside) {
    const int line = beside.fontMetrics().height();
    QPixmap picture(QSize(2 * line, line) * 2);
    picture.setDevicePixelRatio(2);
    picture.fill(Qt::transparent);
    QCPPainter painter(&picture);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(line_pen(series, beside));
    painter.drawLine(QLineF(0, line / 2.0, 2 * line, line / 2.0));
    const QCPScatterStyle marker = marker_style(series, beside);
    marker.applyTo(&painter, {});
    marker.drawShape(&painter, line, line / 2.0);
    painter.end();
    return picture;
}

ChartPlot::ChartPlot(Chart chart) {
    setObjectName("chart");
    setFocusPolicy(Qt::StrongFocus);
    offer_picture(*this);
    put_legend_beside(*this);
    show_chart(std::move(chart));
}

void ChartPlot::show_chart(Chart chart) {
    chart_ = std::move(chart);
    setAccessibleName(qt(chart_.title));
    rebuild();
    updateGeometry();
}

QSize ChartPlot::minimumSizeHint() const {
    const int line = fontMetrics().height();
    return {16 * line, line * std::max(7, legend->rowCount() + 2)};
}

void ChartPlot::changeEvent(QEvent* event) {
    QCustomPlot::changeEvent(event);
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange) rebuild();
}

void ChartPlot::rebuild() {
    clearPlottables();
    clearItems();
    match_palette();
    set_up_axis(*xAxis, chart_.x, chart_.x_range());
    set_up_axis(*yAxis, chart_.y, chart_.y_range());
    for (QCPAxis* axis : {xAxis, yAxis}) axis->setVisible(!chart_.is_empty());
    for (const auto& series : chart_.series) add_line(series);
    if (std::ranges::any_of(chart_.series, &Chart::Series::is_faint)) {
        QCPGraph* key = addGraph();
        key->setName("faint: the baseline");
        key->setPen(line_pen({.is_faint = true}, *this));
    }
    constexpr int longest_column = 6;
    legend->setWrap(legend->itemCount() > longest_column ? (legend->itemCount() + 1) / 2 : 0);
    legend->setFillOrder(QCPLayoutGrid::foRowsFirst);
    legend->simplify();
    replot(rpQueuedReplot);
}

void ChartPlot::match_palette() {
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
    legend->setIconSize(2 * fontMetrics().height(), fontMetrics().height());
}

void ChartPlot::add_line(const Chart::Series& series) {
    const auto add = [&](const std::vector<Chart::Point>& points, bool has_line, bool has_markers) {
        QCPGraph* graph = addGraph();
        for (const auto& point : points) graph->addData(point.x, point.y);
        graph->setName(qt(series.name));
        graph->setPen(line_pen(series, *this));
        if (series.look == Chart::Look::steps) graph->setLineStyle(QCPGraph::lsStepLeft);
        if (series.look == Chart::Look::dots || !has_line) graph->setLineStyle(QCPGraph::lsNone);
        if (has_markers) graph->setScatterStyle(marker_style(series, *this));
        if (!points.empty() || series.is_faint) graph->removeFromLegend();
    };
    add(series.points, true, false);
    add(report::marker_places(chart_, series, 0.011), false, true);
    if (!series.points.empty()) add({}, true, true);  // Its entry in the legend.
}

}  // namespace pinscope::gui
