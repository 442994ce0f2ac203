#pragma once

#include <QCheckBox>
#include <QLabel>

#include "core/analysis/lab_analysis.hpp"

namespace pinscope::gui {

class PointCard;
class SplitPlot;
class SweepPlot;
class TableView;
class TimelineView;

/// The points of one kernel: the answer, the plots, and one selected point in detail.
class LabResults : public QWidget {
public:
    LabResults();

    /// `if_empty` stands in for the answer when there are no rows.
    void show_rows(std::vector<analysis::LabRow> rows, const std::optional<lab::Link>& link,
                   const QString& if_empty);

private:
    void pick(const lab::Case& point);
    void refresh();
    void show_selected(const analysis::LabRow* selected);

    std::vector<analysis::LabRow> rows_;
    std::optional<lab::Link> link_;
    QString if_empty_;
    std::optional<lab::Case> picked_;  ///< Until the user picks a point, the winner is shown.
    std::shared_ptr<const lab::TracedPass> timeline_shows_;

    QLabel* headline_;
    QLabel* detail_;
    std::array<SweepPlot*, 3> sweeps_;
    QLabel* link_caption_;
    TableView* table_;
    QLabel* split_caption_;
    QCheckBox* with_allocation_;
    SplitPlot* split_;
    PointCard* card_;
    TimelineView* timeline_;
};

}  // namespace pinscope::gui
