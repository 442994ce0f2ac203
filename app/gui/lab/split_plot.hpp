#pragma once

#include "app/gui/common/plot.hpp"
#include "core/analysis/lab_analysis.hpp"

namespace pinscope::gui {

/// Where the time goes at one size: a stacked bar for each mode.
class SplitPlot : public Plot {
    Q_OBJECT

public:
    SplitPlot();
    void show_points(const std::vector<const lab::Point*>& points, const lab::Point* selected,
                     bool with_allocation);

signals:
    void picked(const pinscope::lab::Case& point);

protected:
    void mousePressEvent(QMouseEvent* event) override;

private:
    std::vector<lab::Case> cases_;
};

}  // namespace pinscope::gui
