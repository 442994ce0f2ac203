#include "app/gui/lab/split_plot.hpp"

#include "app/gui/common/axes.hpp"
#include "app/gui/common/style.hpp"

namespace pinscope::gui {
namespace {

struct Phase {
    const char* name;
    Nanos lab::Phases::* time;
    QRgb colour;  ///< None is the colour of a kind of memory.
    bool is_allocation;
};

constexpr std::array<Phase, 5> phases{{
    {"allocate", &lab::Phases::allocate, 0xB4B8BF, true},
    {"upload", &lab::Phases::upload, 0x5B3F96, false},
    {"kernel", &lab::Phases::kernel, 0xE3C53D, false},
    {"download", &lab::Phases::download, 0xC98BD0, false},
    {"free", &lab::Phases::free, 0xDADDE2, true},
}};

}  // namespace

SplitPlot::SplitPlot() {
    setObjectName("split");
    setMinimumHeight(175);

    put_legend_on_top(*this);
    xAxis->setTicker(linear_time_ticker());
}

void SplitPlot::show_points(const std::vector<const lab::Point*>& points, const lab::Point* selected,
                            bool with_allocation) {
    clearPlottables();
    cases_.clear();
    QStringList names;
    for (const auto* point : points) {
        cases_.push_back(point->asked);
        names.append((point == selected ? "▶ " : "") + qt(point->asked.mode_label()));
    }
    label_rows(*yAxis, names);

    std::vector<double> totals(points.size());
    QCPBars* below = nullptr;
    for (const Phase& phase : phases) {
        if (phase.is_allocation && !with_allocation) continue;
        auto* bars = new QCPBars(yAxis, xAxis);
        bars->setName(phase.name);
        bars->setBrush(QColor(phase.colour));
        bars->setPen(Qt::NoPen);
        bars->setStackingGap(0);
        for (std::size_t row = 0; row < points.size(); ++row) {
            const double time = as_double(points[row]->phases.*phase.time);
            bars->addData(static_cast<double>(row), time);
            totals[row] += time;
        }
        if (below != nullptr) bars->moveAbove(below);
        below = bars;
    }
    xAxis->setTickLabels(!points.empty());
    xAxis->setRange(0, totals.empty() ? 1 : 1.02 * std::ranges::max(totals));
    replot(rpQueuedReplot);
}

void SplitPlot::mousePressEvent(QMouseEvent* event) {
    const auto row = static_cast<std::size_t>(std::lround(yAxis->pixelToCoord(event->pos().y())));
    if (row < cases_.size()) emit picked(lab::Case(cases_[row]));
}

}  // namespace pinscope::gui
