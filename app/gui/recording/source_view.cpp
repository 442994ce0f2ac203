#include "app/gui/recording/source_view.hpp"

#include <QApplication>
#include <QHelpEvent>
#include <QPainter>
#include <QTextBlock>
#include <QToolTip>

#include "app/gui/common/style.hpp"
#include "app/gui/common/timeline/timeline_painter.hpp"
#include "core/base/text.hpp"

namespace pinscope::gui {

SourceView::SourceView() : CodeView("source") {
    setReadOnly(true);
    gutter_->installEventFilter(this);
    gutter_->setFont(QApplication::font());
    connect(this, &QPlainTextEdit::updateRequest, gutter_, [this] { gutter_->update(); });
}

void SourceView::show_lines(const std::map<std::uint32_t, std::string>& lines, std::uint32_t marked,
                            Costs costs) {
    costs_ = std::move(costs);
    numbers_.clear();
    marked_block_ = 0;
    QStringList texts;
    const QFontMetrics metrics = gutter_->fontMetrics();
    int costs_width = 0;
    for (const auto& [number, text] : lines) {
        if (!numbers_.empty() && numbers_.back() + 1 != number) {
            numbers_.push_back(0);
            texts.append("⋮");
        }
        numbers_.push_back(number);
        texts.append(qt(printable(qt(text).replace('\t', "    ").toStdString())));
        if (number == marked) marked_block_ = static_cast<int>(texts.size());
        costs_width = std::max(costs_width, metrics.horizontalAdvance(cost_at(number)));
    }
    numbers_width_ = lines.empty() ? 0 : metrics.horizontalAdvance(QString("▶%1").arg(numbers_.back())) + 8;
    setViewportMargins(numbers_width_ + (costs_width > 0 ? costs_width + 6 : 0), 0, 0, 0);
    gutter_->setGeometry(contentsRect().x(), contentsRect().y(), viewportMargins().left(),
                         viewport()->height());
    setPlainText(texts.join('\n'));
    mark_lines({{marked_block_, {}}});
    go_to_line(marked_block_);
}

QString SourceView::cost_at(std::uint32_t line) const {
    const auto found = costs_.find(line);
    if (found == costs_.end() || found->second.most() <= Nanos::zero()) return {};
    // Where they are alike, they are the same time, and the copies are its cause.
    const bool is_idle = 4 * found->second.idle > 5 * found->second.held;
    return qt(is_idle ? "idle " + format_duration(found->second.idle)
                      : "held " + format_duration(found->second.held));
}

void SourceView::resizeEvent(QResizeEvent* event) {
    CodeView::resizeEvent(event);
    gutter_->setGeometry(contentsRect().x(), contentsRect().y(), viewportMargins().left(),
                         viewport()->height());
    go_to_line(marked_block_);
}

void SourceView::paint_gutter() {
    QPainter painter(gutter_);
    painter.fillRect(gutter_->rect(), palette().brush(QPalette::Window));
    Nanos most{1};
    for (const auto& [line, cost] : costs_) most = std::max(most, cost.most());
    for (QTextBlock block = firstVisibleBlock();
         block.isValid() && block.blockNumber() < std::ssize(numbers_); block = block.next()) {
        const QRectF place = blockBoundingGeometry(block).translated(contentOffset());
        if (place.top() > height()) break;
        const std::uint32_t number = numbers_[static_cast<std::size_t>(block.blockNumber())];
        const QRectF line(2, place.top(), gutter_->width() - 6, fontMetrics().height());
        if (const QString cost = cost_at(number); !cost.isEmpty()) {
            const double length =
                (gutter_->width() - numbers_width_) * as_double(costs_.at(number).most()) / as_double(most);
            painter.fillRect(
                QRectF(0, line.top(), std::max(length, 1.0), line.height()),
                faded(colour_of(cost.startsWith("idle") ? analysis::Role::host : analysis::Role::transfer,
                                palette()),
                      80));
            painter.setPen(palette().color(QPalette::Text));
            painter.drawText(line, Qt::AlignVCenter, cost);
        }
        const bool is_marked = block.blockNumber() + 1 == marked_block_;
        painter.setPen(palette().color(is_marked ? QPalette::Text : QPalette::PlaceholderText));
        if (number != 0)
            painter.drawText(line, Qt::AlignRight | Qt::AlignVCenter,
                             (is_marked ? "▶" : "") + QString::number(number));
    }
}

QString SourceView::tooltip_at(int y) const {
    const auto block = static_cast<std::size_t>(cursorForPosition({0, y}).blockNumber());
    if (block >= numbers_.size() || !costs_.contains(numbers_[block])) return {};
    const analysis::LineCost& cost = costs_.at(numbers_[block]);
    std::vector<std::string> parts;
    if (cost.copies > 0)
        parts.push_back(counted(cost.copies, "copy", "copies") + " of " + format_bytes(cost.bytes) +
                        " in all held the CPU for " + format_duration(cost.held));
    if (cost.idle > Nanos::zero()) parts.push_back("the GPU was idle for " + format_duration(cost.idle));
    return qt("At this line, with all that it called, " + join_as_prose(parts) + '.');
}

bool SourceView::eventFilter(QObject* watched, QEvent* event) {
    if (watched != gutter_) return CodeView::eventFilter(watched, event);
    if (event->type() == QEvent::Paint) paint_gutter();
    if (event->type() != QEvent::ToolTip) return false;
    const auto& help = dynamic_cast<QHelpEvent&>(*event);
    QToolTip::showText(help.globalPos(), plain_tooltip(tooltip_at(help.y())), gutter_);
    return true;
}

}  // namespace pinscope::gui
