#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QTabWidget>

#include "core/analysis/lab_map.hpp"

namespace pinscope::gui {

class ChartPlot;
class PathPlayer;
class PointCard;
class SceneView;
class SweepPlot;
class TableView;
class TimelineView;

/// A run's points: the answer in a sentence, and under it the one picture that backs it.
class LabResults : public QWidget {
    Q_OBJECT

public:
    /// In the order of the tabs.
    enum class View : std::uint8_t { map, path, pass, pinning, trace, table };

    struct Shown {
        std::vector<analysis::LabRow> rows{};  ///< Of every kernel, in the picked modes and sizes.
        std::vector<analysis::LabRow> baseline{};
        std::string kernel{};
        std::optional<lab::Link> link{};
        QString if_empty{};  ///< Stands in for the answer where there are no rows.
    };

    LabResults();

    void show_points(Shown shown);
    void open(const lab::Case& point, View view);
    void open_map();
    void drop_map();
    [[nodiscard]] bool shows_map() const { return view() == View::map; }

signals:
    void kernel_picked(const std::string& kernel);

private:
    QWidget* path_tab();
    void open_cell(std::size_t cell);
    void pick(const lab::Case& point);
    void refresh();
    void show_answer(const std::optional<analysis::Verdict>& verdict);
    void show_path();
    void show_trace();
    [[nodiscard]] View view() const { return static_cast<View>(tabs_->currentIndex()); }
    [[nodiscard]] const analysis::LabRow* selected() const;

    Shown shown_;
    analysis::LabMap map_;
    std::vector<analysis::LabRow> rows_;     ///< Of the kernel.
    std::vector<analysis::LabRow> at_size_;  ///< Of those, the selected point's rivals.
    std::optional<lab::Case> picked_;        ///< Until the user picks a point, the winner is shown.
    std::optional<lab::Case> selected_;
    std::shared_ptr<const lab::TracedPass> timeline_shows_;
    std::vector<std::shared_ptr<const lab::TracedPass>> player_shows_;

    QLabel* headline_;
    QLabel* detail_;
    QTabWidget* tabs_ = new QTabWidget;
    SceneView* map_view_;
    SweepPlot* curve_;
    QComboBox* quantity_ = new QComboBox;
    QCheckBox* race_ = new QCheckBox("Race the modes");
    PathPlayer* player_;
    QLabel* not_traced_;
    QLabel* bars_title_;
    SceneView* bars_;
    ChartPlot* break_even_;
    PointCard* card_;
    TimelineView* timeline_;
    TableView* table_;
};

}  // namespace pinscope::gui
