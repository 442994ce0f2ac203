#pragma once

#include <qcustomplot.h>

#include "core/report/chart.hpp"

namespace pinscope::gui {

/// A plot in the window's colours, which can be saved as a picture.
class Plot : public QCustomPlot {
public:
    Plot();

protected:
    void changeEvent(QEvent* event) override;

private:
    void match_palette();
};

/// Draws a report's chart.
class ChartPlot : public Plot {
public:
    explicit ChartPlot(const report::Chart& chart);

private:
    void add_bars(const report::Chart& chart, const report::Chart::Series& series);
    void add_line(const report::Chart::Series& series);
};

}  // namespace pinscope::gui
