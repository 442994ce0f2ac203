#pragma once

#include <QWidget>

#include "core/report/chart.hpp"

namespace pinscope::gui {

class BarsView : public QWidget {
public:
    BarsView(report::Bars bars, const QFont& font);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    report::Bars bars_;
};

}  // namespace pinscope::gui
