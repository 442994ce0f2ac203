#pragma once

#include <QWidget>

#include "core/analysis/totals.hpp"

namespace pinscope::gui {

/// Each kind of host memory's share of the bytes, and of the GPU's time.
class ShareBars : public QWidget {
public:
    ShareBars();

    void show_totals(const analysis::Totals& totals);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Part {
        trace::HostKind kind;
        double amount = 0;
        QString label;
    };
    std::array<std::vector<Part>, 2> bars_;
};

}  // namespace pinscope::gui
