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

void ShareBars::show_budget(const report::Bars& budget) {
    Row row{qt(budget.title)};
    for (const auto& bar : budget.bars) {
        if (bar.amount <= 0) continue;
        row.parts.push_back({QColor(qt(bar.colour())), bar.amount, qt(bar.label + ' ' + bar.shown)});
        budget_lines_.append(row.parts.back().label);
    }
    rows_.insert(rows_.begin(), std::move(row));
    setFixedHeight(static_cast<int>(rows_.size()) * (fontMetrics().height() + 4));
}

void ShareBars::show_totals(const analysis::Totals& totals) {
    auto& by_bytes = rows_[rows_.size() - 2].parts = {};
    auto& by_time = rows_.back().parts = {};
    QStringList lines = budget_lines_;
    for (const auto& share : totals.by_kind()) {
        const QString name = qt(trace::name(share.host_kind)) + ' ';
        const QString bytes = share.bytes ? qt(format_bytes(*share.bytes)) : "bytes not known";
        const QString time = (share.is_timed ? qt(format_duration(share.duration)) : "time not known") +
                             (share.host_kind == trace::HostKind::mapped ? " in kernels" : "");
        if (share.bytes > 0_B)
            by_bytes.push_back({colour_of(share.host_kind), share.bytes->as_double(), name + bytes});
        if (share.duration > Nanos::zero())
            by_time.push_back({colour_of(share.host_kind), as_double(share.duration), name + time});
        lines.append(name + bytes + ", " + time);
    }
    setToolTip(plain_tooltip(lines.join('\n')));
    setAccessibleName(lines.join("; "));
    update();
}

void ShareBars::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().brush(QPalette::Window));
    int left = 0;
    for (const Row& row : rows_) left = std::max(left, fontMetrics().horizontalAdvance(row.name) + 8);
    const double row_height = height() / static_cast<double>(rows_.size());
    double top = 0;
    for (const auto& [name, parts] : rows_) {
        QRectF box(0, top, left, row_height - 2);
        top += row_height;
        painter.setPen(palette().color(QPalette::Text));
        painter.drawText(box, Qt::AlignVCenter | Qt::TextDontClip,
                         name + (parts.empty() ? ": none known" : ""));
        double total = 0;
        for (const Part& part : parts) total += part.amount;
        const double room = width() - left - 3.0 * static_cast<double>(parts.size());
        painter.setPen(Qt::white);
        for (const Part& part : parts) {
            box = {box.right() + 1, box.top(), 2 + room * part.amount / total, box.height()};
            painter.fillRect(box, part.colour);
            // Its name alone, where the figures do not fit.
            for (const QString& label : {part.label, part.label.section(' ', 0, 0)}) {
                if (box.width() <= fontMetrics().horizontalAdvance(label) + 4) continue;
                painter.drawText(box, Qt::AlignCenter, label);
                break;
            }
        }
    }
}

}  // namespace pinscope::gui
