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

QString bytes_label(double bytes) {
    return qt(format_bytes({static_cast<std::uint64_t>(std::llround(std::max(bytes, 0.0)))}));
}

class BinaryTicker : public QCPAxisTicker {
protected:
    double getTickStep(const QCPRange& range) override {
        return std::exp2(std::ceil(std::log2(range.size() / 6)));
    }
};

}  // namespace

QSharedPointer<QCPAxisTicker> linear_number_ticker() {
    return QSharedPointer<QCPAxisTicker>::create();
}

QSharedPointer<QCPAxisTicker> linear_bytes_ticker() {
    return QSharedPointer<LabelledTicker<BinaryTicker>>::create(bytes_label);
}

QSharedPointer<QCPAxisTicker> linear_time_ticker() {
    return QSharedPointer<LabelledTicker<QCPAxisTicker>>::create(exact_time_label);
}

QSharedPointer<QCPAxisTicker> log_time_ticker() {
    return QSharedPointer<LabelledTicker<QCPAxisTickerLog>>::create(exact_time_label);
}

QSharedPointer<QCPAxisTicker> log_number_ticker() {
    return QSharedPointer<LabelledTicker<QCPAxisTickerLog>>::create(
        [](double value) { return QString::number(value, 'g', 7); });
}

QSharedPointer<QCPAxisTicker> log_bytes_ticker() {
    auto ticker = QSharedPointer<LabelledTicker<QCPAxisTickerLog>>::create(bytes_label);
    ticker->setLogBase(4);
    ticker->setTickCount(7);
    return ticker;
}

void put_legend_beside(QCustomPlot& plot) {
    auto* column = new QCPLayoutGrid;  // The plot owns it.
    plot.plotLayout()->addElement(0, 1, column);
    column->addElement(0, 0, plot.legend);
    column->addElement(1, 0, new QCPLayoutElement(&plot));
    column->setRowStretchFactor(0, 0.001);
    column->setRowSpacing(0);
    plot.plotLayout()->setColumnStretchFactor(1, 0.001);
    plot.legend->setRowSpacing(0);
    plot.legend->setVisible(true);
}

}  // namespace pinscope::gui
