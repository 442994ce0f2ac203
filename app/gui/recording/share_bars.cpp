#include "app/gui/recording/share_bars.hpp"

#include <QPainter>

#include "app/gui/common/files.hpp"
#include "app/gui/common/style.hpp"

namespace pinscope::gui {

ShareBars::ShareBars() {
    setObjectName("shares");
    setFixedHeight(2 * (fontMetrics().height() + 4));
    offer_picture(*this);
}

void ShareBars::show_totals(const analysis::Totals& totals) {
    bars_ = {};
    QStringList lines;
    for (const auto& share : totals.by_kind()) {
        const QString name = qt(trace::name(share.host_kind)) + ' ';
        const QString bytes = share.bytes ? qt(format_bytes(*share.bytes)) : "bytes not known";
        const QString time = (share.is_timed ? qt(format_duration(share.duration)) : "time not known") +
                             (share.host_kind == trace::HostKind::mapped ? " in kernels" : "");
        if (share.bytes > 0_B) bars_[0].push_back({share.host_kind, share.bytes->as_double(), name + bytes});
        if (share.duration > Nanos::zero())
            bars_[1].push_back({share.host_kind, as_double(share.duration), name + time});
        lines.append(name + bytes + ", " + time);
    }
    setToolTip(plain_tooltip(lines.join('\n')));
    setAccessibleName(lines.join("; "));
    update();
}

void ShareBars::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().brush(QPalette::Window));
    const int left = fontMetrics().horizontalAdvance("GPU time") + 8;
    for (std::size_t row = 0; row < bars_.size(); ++row) {
        QRectF box(0, static_cast<double>(row) * height() / 2, left, height() / 2.0 - 2);
        painter.setPen(palette().color(QPalette::Text));
        painter.drawText(
            box, Qt::AlignVCenter | Qt::TextDontClip,
            QString(row == 0 ? "bytes" : "GPU time") + (bars_[row].empty() ? ": none known" : ""));
        double total = 0;
        for (const Part& part : bars_[row]) total += part.amount;
        const double room = width() - left - 3.0 * static_cast<double>(bars_[row].size());
        painter.setPen(Qt::white);
        for (const Part& part : bars_[row]) {
            box = {box.right() + 1, box.top(), 2 + room * part.amount / total, box.height()};
            painter.fillRect(box, colour_of(part.kind));
            if (box.width() > fontMetrics().horizontalAdvance(part.label) + 4)
                painter.drawText(box, Qt::AlignCenter, part.label);
        }
    }
}

}  // namespace pinscope::gui
