#include "app/gui/lab/sweep_plot.hpp"

#include "app/gui/common/axes.hpp"
#include "app/gui/common/style.hpp"

namespace pinscope::gui {
namespace {

using Quantity = SweepPlot::Quantity;

/// Modes of one kind share a colour, so each has its own marker and dashes. In the order of lab::Mode.
constexpr std::array<std::pair<QCPScatterStyle::ScatterShape, Qt::PenStyle>, 9> mode_looks{{
    {QCPScatterStyle::ssDisc, Qt::SolidLine},
    {QCPScatterStyle::ssDisc, Qt::SolidLine},
    {QCPScatterStyle::ssCross, Qt::DotLine},
    {QCPScatterStyle::ssSquare, Qt::DashLine},
    {QCPScatterStyle::ssPlus, Qt::DotLine},
    {QCPScatterStyle::ssDisc, Qt::SolidLine},
    {QCPScatterStyle::ssSquare, Qt::DashLine},
    {QCPScatterStyle::ssDiamond, Qt::DashDotLine},
    {QCPScatterStyle::ssTriangle, Qt::DashLine},
}};

/// The middle value and the two ends of its band.
std::optional<std::array<double, 3>> values_of(Quantity quantity, const analysis::LabRow& row) {
    const auto& pass = row.point.pass;
    if (quantity == Quantity::bandwidth)
        return {{row.gb_per_s(), row.gb_per_s(pass.high), row.gb_per_s(pass.low)}};
    if (quantity == Quantity::time)
        return {{as_double(pass.median), as_double(pass.low), as_double(pass.high)}};
    if (!row.seen.link) return std::nullopt;
    const double bytes = std::max(1.0, (row.seen.link->to_device + row.seen.link->to_host).as_double());
    return {{bytes, bytes, bytes}};
}

}  // namespace

SweepPlot::SweepPlot(Quantity quantity) : quantity_(quantity) {
    constexpr std::array names{"bandwidth", "time", "link"};
    constexpr std::array labels{"effective GB/s", "time of one pass", "measured on the link"};
    setObjectName(names.at(static_cast<std::size_t>(quantity)));
    setFocusPolicy(Qt::StrongFocus);
    setMinimumHeight(140);
    put_legend_beside(*this);

    xAxis->setScaleType(QCPAxis::stLogarithmic);
    xAxis->setLabel("size of each array");
    xAxis->setTicker(log_bytes_ticker());
    yAxis->setLabel(labels.at(static_cast<std::size_t>(quantity)));
}

void SweepPlot::show_rows(const std::vector<analysis::LabRow>& rows, const analysis::LabRow* selected,
                          const std::optional<lab::Link>& link) {
    clearPlottables();
    dots_.clear();
    selected_ = selected != nullptr ? std::optional(selected->point.asked) : std::nullopt;
    for (const auto& mode : lab::all_modes()) add_mode(mode.mode, rows);

    const auto ceiling = quantity_ == Quantity::bandwidth && link ? link->ceiling() : std::nullopt;
    fit_axes(ceiling);
    if (link && ceiling && !dots_.empty()) {
        add_guide(qt(link->label()) + ", one way", {xAxis->range().lower, xAxis->range().upper},
                  {*ceiling, *ceiling});
    }
    if (quantity_ == Quantity::link_bytes && !dots_.empty()) {
        QMap<double, double> payloads;
        for (const auto& row : rows)
            payloads[row.point.asked.size.as_double()] = row.point.payload.as_double();
        add_guide("the arrays' bytes", payloads.keys(), payloads.values());
    }
    mark_selection();

    replot(rpQueuedReplot);
}

void SweepPlot::add_mode(lab::Mode mode, const std::vector<analysis::LabRow>& rows) {
    QVector<double> sizes;
    std::array<QVector<double>, 3> series;
    std::optional<trace::HostKind> observed;
    QString name;
    for (const auto& row : rows) {
        const auto values = row.point.asked.mode == mode ? values_of(quantity_, row) : std::nullopt;
        if (!values) continue;
        sizes.append(row.point.asked.size.as_double());
        for (std::size_t at = 0; at < series.size(); ++at) series.at(at).append(values->at(at));
        dots_.push_back({.point = row.point.asked, .value = values->front()});
        observed = row.seen.overall;
        name = qt(row.point.asked.mode_label());
    }
    if (sizes.empty()) return;

    const QColor colour = colour_of(observed);
    const auto edge = [&](const QVector<double>& values) {
        QCPGraph* graph = addGraph();
        graph->setData(sizes, values);
        graph->setPen(Qt::NoPen);
        graph->removeFromLegend();
        return graph;
    };
    QCPGraph* band = edge(series[1]);
    band->setChannelFillGraph(edge(series[2]));
    band->setBrush(QColor(colour.red(), colour.green(), colour.blue(), 40));

    const auto [shape, dashes] = mode_looks.at(static_cast<std::size_t>(mode));
    QCPGraph* line = addGraph();
    line->setName(name);
    line->setData(sizes, series[0]);
    line->setPen(QPen(colour, selected_ && selected_->mode == mode ? 2.6 : 1.3, dashes));
    line->setScatterStyle(QCPScatterStyle(shape, QPen(colour, 1.3), Qt::NoBrush, 7));
}

void SweepPlot::add_guide(const QString& name, const QVector<double>& sizes, const QVector<double>& values) {
    QCPGraph* guide = addGraph();
    guide->setName(name);
    guide->setData(sizes, values);
    guide->setPen(QPen(colour_of(std::nullopt), 1, Qt::DashLine));
}

void SweepPlot::fit_axes(std::optional<double> ceiling) {
    xAxis->setTickLabels(!dots_.empty());
    yAxis->setTickLabels(!dots_.empty());
    if (dots_.empty()) return;
    const auto [smallest, largest] =
        std::ranges::minmax(dots_, {}, [](const Dot& dot) { return dot.point.size; });
    xAxis->setRange(smallest.point.size.as_double() / 1.4, largest.point.size.as_double() * 1.4);
    auto sizes = QSharedPointer<QCPAxisTickerText>::create();
    for (const Dot& dot : dots_) sizes->addTick(dot.point.size.as_double(), qt(format_bytes(dot.point.size)));
    xAxis->setTicker(sizes->ticks().size() <= 11 ? sizes : log_bytes_ticker());

    const auto [lowest, highest] = std::ranges::minmax(dots_, {}, &Dot::value);
    // A sparse kernel's effective rate can be a hundred times the link's, which would flatten the other
    // lines.
    if (quantity_ == Quantity::bandwidth && highest.value < 4 * ceiling.value_or(64)) {
        yAxis->setScaleType(QCPAxis::stLinear);
        yAxis->setTicker(linear_number_ticker());
        yAxis->setRange(0, 1.08 * std::max(highest.value, ceiling.value_or(0)));
        return;
    }
    const std::array tickers{log_number_ticker, log_time_ticker, log_bytes_ticker};
    yAxis->setScaleType(QCPAxis::stLogarithmic);
    yAxis->setTicker(tickers.at(static_cast<std::size_t>(quantity_))());
    const double margin = highest.value < 10 * lowest.value ? 3.5 : 1.6;
    yAxis->setRange(lowest.value / margin, highest.value * margin);
}

void SweepPlot::mark_selection() {
    const auto dot = std::ranges::find(dots_, selected_, &Dot::point);
    if (dot == dots_.end()) return;
    QCPGraph* ring = addGraph();
    ring->addData(dot->point.size.as_double(), dot->value);
    ring->setScatterStyle(
        QCPScatterStyle(QCPScatterStyle::ssCircle, QPen(colour_of(std::nullopt), 2), Qt::NoBrush, 15));
    ring->removeFromLegend();
}

std::optional<QPoint> SweepPlot::position_of(const lab::Case& point) const {
    const auto dot = std::ranges::find(dots_, point, &Dot::point);
    if (dot == dots_.end()) return std::nullopt;
    return QPointF(xAxis->coordToPixel(point.size.as_double()), yAxis->coordToPixel(dot->value)).toPoint();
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
