#pragma once

#include "app/gui/common/plot.hpp"
#include "core/report/lab_pictures.hpp"

namespace pinscope::gui {

/// One kernel's curves against size, whose points can be picked.
class SweepPlot : public ChartPlot {
    Q_OBJECT

public:
    SweepPlot();

    /// The chart was made from these rows, for that quantity.
    void show_sweep(report::Chart drawn, report::LabRows rows, report::Quantity quantity,
                    const std::optional<lab::Case>& selected);

    /// Where a point is drawn; none if it is not.
    [[nodiscard]] std::optional<QPoint> position_of(const lab::Case& point) const;

signals:
    void picked(const pinscope::lab::Case& point);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Dot {
        lab::Case point;
        report::Chart::Point place;
    };

    std::vector<Dot> dots_;
    std::optional<lab::Case> selected_;
};

}  // namespace pinscope::gui
