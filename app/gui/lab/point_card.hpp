#pragma once

#include <QLabel>

#include "core/analysis/lab_analysis.hpp"

namespace pinscope::gui {

/// What was asked for one point, and what was seen.
class PointCard : public QWidget {
public:
    PointCard();
    void show_row(const analysis::LabRow* row);

private:
    QLabel* title_;
    QLabel* observed_;
    QLabel* facts_;
    QLabel* warning_;
};

}  // namespace pinscope::gui
