#include "app/gui/common/bars_view.hpp"

#include <QPainter>

#include "app/gui/common/files.hpp"
#include "app/gui/common/style.hpp"

namespace pinscope::gui {

BarsView::BarsView(report::Bars bars, const QFont& font) : bars_(std::move(bars)) {
    setObjectName("bars");
    setFont(font);
    setFixedHeight(static_cast<int>(bars_.bars.size()) * (fontMetrics().height() + 5));
    QStringList spoken;
    for (const auto& bar : bars_.bars) spoken.append(qt(bar.label + ": " + bar.shown));
    setAccessibleName(spoken.join("; "));
    offer_picture(*this);
}

void BarsView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().brush(QPalette::Base));
    painter.setPen(palette().color(QPalette::Text));
    const int letter = fontMetrics().averageCharWidth();
    int left = 32 * letter;
    for (const auto& bar : bars_.bars)
        left = std::max(left, fontMetrics().horizontalAdvance(qt(bar.label)) + letter);
    QRect row(0, 0, left - letter, fontMetrics().height() + 2);
    for (const auto& bar : bars_.bars) {
        const auto length =
            static_cast<int>(1 + std::max(0, width() - left - 16 * letter) * bars_.share_of(bar));
        painter.drawText(row, Qt::AlignRight | Qt::AlignVCenter, qt(bar.label));
        painter.fillRect(left, row.top(), length, row.height(), QColor(qt(bar.colour())));
        painter.drawText(row.translated(left + length + letter, 0), Qt::AlignVCenter, qt(bar.shown));
        row.translate(0, row.height() + 3);
    }
}

}  // namespace pinscope::gui
