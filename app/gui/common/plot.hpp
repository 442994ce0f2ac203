#pragma once

#include <qcustomplot.h>

#include "core/report/chart.hpp"

namespace pinscope::gui {

/// Draws a report's chart in the window's colours, and at the size of its font. It can be saved as a picture.
class ChartPlot : public QCustomPlot {
public:
    explicit ChartPlot(report::Chart chart = {});

    void show_chart(report::Chart chart);
    [[nodiscard]] const report::Chart& chart() const { return chart_; }
    [[nodiscard]] QSize minimumSizeHint() const override;

protected:
    void changeEvent(QEvent* event) override;

private:
    void rebuild();
    void match_palette();
    void add_line(const report::Chart::Series& series);

    report::Chart chart_;
};

/// A series' line and marker, as its legend shows them.
QIcon icon_of(const report::Chart::Series& series, const QWidget& beside);

}  // namespace pinscope::gui
