#include "app/gui/common/axes.hpp"

#include "app/gui/common/style.hpp"
#include "core/base/units.hpp"

namespace pinscope::gui {
namespace {

template <class Base>
class LabelledTicker : public Base {
public:
    explicit LabelledTicker(QString (*label)(double)) : label_(label) {}

protected:
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                         int /*precision*/) override {
        return label_(tick);
    }

private:
    QString (*label_)(double);
};

/// With every digit that a tick has, since zoomed ticks differ only in the last.
QString time_label(double nanoseconds) {
    constexpr std::array units{"ns", "µs", "ms", "s"};
    std::size_t unit = 0;
    for (; std::abs(nanoseconds) >= 999.999 && unit + 1 < units.size(); ++unit) nanoseconds /= 1000;
    return nanoseconds == 0 ? "0" : QString::number(nanoseconds, 'g', 9) + ' ' + units.at(unit);
}

}  // namespace

void match_palette(QCustomPlot& plot) {
    const QColor text = plot.palette().color(QPalette::Text);
    const auto faded = [&](int alpha) { return QColor(text.red(), text.green(), text.blue(), alpha); };
    plot.setBackground(plot.palette().brush(QPalette::Base));
    for (QCPAxis* axis : {plot.xAxis, plot.yAxis}) {
        axis->setBasePen(faded(110));
        axis->setTickPen(faded(110));
        axis->setSubTicks(false);
        axis->setLabelColor(text);
        axis->setTickLabelColor(text);
        axis->grid()->setPen(faded(24));
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
    plot.legend->setBrush(Qt::NoBrush);
    plot.legend->setBorderPen(Qt::NoPen);
    plot.legend->setTextColor(text);
}

QSharedPointer<QCPAxisTicker> linear_time_ticker() {
    return QSharedPointer<LabelledTicker<QCPAxisTicker>>::create(time_label);
}

QSharedPointer<QCPAxisTicker> log_time_ticker() {
    return QSharedPointer<LabelledTicker<QCPAxisTickerLog>>::create(time_label);
}

QSharedPointer<QCPAxisTicker> log_number_ticker() {
    return QSharedPointer<LabelledTicker<QCPAxisTickerLog>>::create(
        [](double value) { return QString::number(value, 'g', 7); });
}

QSharedPointer<QCPAxisTicker> log_bytes_ticker() {
    auto ticker = QSharedPointer<LabelledTicker<QCPAxisTickerLog>>::create(
        [](double bytes) { return qt(format_bytes({static_cast<std::uint64_t>(std::llround(bytes))})); });
    ticker->setLogBase(4);
    ticker->setTickCount(7);
    return ticker;
}

void put_legend_on_top(QCustomPlot& plot) {
    plot.plotLayout()->insertRow(0);
    plot.plotLayout()->addElement(0, 0, plot.legend);
    plot.plotLayout()->setRowStretchFactor(0, 0.001);
    plot.plotLayout()->setRowSpacing(0);
    plot.legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
    plot.legend->setMargins({8, 1, 8, 1});
    plot.legend->setIconSize(12, plot.fontMetrics().height() + 1);
    plot.legend->setVisible(true);
    plot.axisRect()->setMinimumMargins({8, 4, 24, 4});
}

void label_rows(QCPAxis& axis, const QStringList& names) {
    auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (int row = 0; row < names.size(); ++row) ticker->addTick(row, names[row]);
    axis.setTicker(ticker);
    axis.setRangeReversed(true);
    axis.setRange(-0.5, static_cast<double>(std::max<qsizetype>(names.size(), 1)) - 0.5);
    axis.setTickLength(0);
    axis.grid()->setVisible(false);
}

}  // namespace pinscope::gui
