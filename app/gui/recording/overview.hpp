#pragma once

#include <QLabel>
#include <QPushButton>

#include "app/gui/common/scene_view.hpp"
#include "app/gui/recording/exploration.hpp"

namespace pinscope::gui {

/// The top of a recording's page: the answer, the budget as a bar, the strip of steps, and what the figures
/// are for.
class Overview : public QWidget {
    Q_OBJECT

public:
    explicit Overview(std::shared_ptr<const Exploration> explored);

    void show_figures(const analysis::Breakdown& figures);

signals:
    void part_picked(pinscope::analysis::Part part);
    void step_picked(std::size_t step);
    void whole_run_picked();

private:
    QLayout* pictures();

    std::shared_ptr<const Exploration> explored_;
    std::optional<report::StepStrip> strip_;
    QLabel* budget_title_;
    SceneView* budget_ = new SceneView("budget");
    SceneView* steps_ = new SceneView("strip");
    QLabel* scope_;
    QPushButton* whole_run_ = new QPushButton("&Whole Run (Esc)");
};

}  // namespace pinscope::gui
