#pragma once

#include <qcustomplot.h>

#include "core/analysis/timeline.hpp"

namespace pinscope::gui {

/// Rows of bars against time. The wheel zooms, a drag pans, and a double click shows everything again.
class TimelinePlot : public QCustomPlot {
public:
    TimelinePlot();

    void show_rows(std::vector<analysis::TimelineRow> rows);
    [[nodiscard]] const std::vector<analysis::TimelineRow>& rows() const { return rows_; }

    /// Null if no bar is there.
    [[nodiscard]] const analysis::TimelineBar* bar_at(QPoint position) const;

protected:
    bool event(QEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    class Bars;

    [[nodiscard]] QRectF rectangle_of(const analysis::TimelineBar& bar, std::size_t row) const;
    void show_everything();

    std::vector<analysis::TimelineRow> rows_;
};

}  // namespace pinscope::gui
