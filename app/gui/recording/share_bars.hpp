#pragma once

#include <QWidget>

#include "core/analysis/totals.hpp"
#include "core/report/pictures/bars.hpp"

namespace pinscope::gui {

/// The parts of a step's time; and each kind of host memory's share of the bytes, and of the GPU's time.
class ShareBars : public QWidget {
public:
    ShareBars();

    void show_budget(const report::Bars& budget);
    void show_totals(const analysis::Totals& totals);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Part {
        QColor colour;
        double amount = 0;
        QString label;
    };
    struct Row {
        QString name;
        std::vector<Part> parts{};
    };

    std::vector<Row> rows_{{"bytes"}, {"GPU time"}};  ///< The last two are the transfers'.
    QStringList budget_lines_;
};

}  // namespace pinscope::gui
