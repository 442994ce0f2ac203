#include "app/gui/recording/source_pane.hpp"

#include <QVBoxLayout>

#include "app/gui/common/style.hpp"
#include "core/base/text.hpp"

namespace pinscope::gui {

SourcePane::SourcePane(std::shared_ptr<const trace::Trace> traced)
    : trace_(std::move(traced)), title_(caption_label({})) {
    title_->setObjectName("source-title");
    title_->setWordWrap(false);
    title_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    source_->setReadOnly(true);
    stacks_->setAccessibleName("stack");
    frames_->setObjectName("frames");
    frames_->setAccessibleName("frames");
    frames_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    frames_->setTextElideMode(Qt::ElideMiddle);
    frames_->setMinimumHeight(2 * fontMetrics().height());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 4, 0, 0);
    layout->setSpacing(3);
    layout->addWidget(title_);
    layout->addWidget(source_, 5);
    layout->addWidget(stacks_);
    layout->addWidget(frames_, 3);
    connect(stacks_, &QComboBox::currentIndexChanged, this, &SourcePane::list_frames);
    connect(frames_, &QListWidget::currentRowChanged, this, &SourcePane::show_frame);
    show_stacks({});
}

void SourcePane::show_stacks(const Stacks& stacks) {
    std::vector<std::pair<trace::Id<trace::Stack>, std::uint64_t>> usual_first(stacks.begin(), stacks.end());
    std::erase_if(usual_first, [](const auto& entry) { return !entry.first; });
    std::ranges::stable_sort(usual_first, std::greater(), [](const auto& entry) { return entry.second; });
    {
        const QSignalBlocker quiet(stacks_);
        stacks_->clear();
        for (const auto& [stack, count] : usual_first) {
            stacks_->addItem(QString("Stack %1 of %2, seen %3")
                                 .arg(stacks_->count() + 1)
                                 .arg(usual_first.size())
                                 .arg(qt(counted(count, "time", "times"))),
                             stack.index);
        }
        stacks_->setVisible(stacks_->count() > 1);
    }
    list_frames();
}

void SourcePane::list_frames() {
    frames_->clear();
    const auto& code = trace_->code;
    if (stacks_->count() == 0) return show_frame();
    const trace::Stack& stack = code.stacks[{stacks_->currentData().toUInt()}];
    const trace::Site* site = code.sites.find(stack.site);
    QListWidgetItem* own = nullptr;
    for (const auto id : stack.frames) {
        const trace::Frame& frame = code.frames[id];
        auto* item = new QListWidgetItem(qt(printable(frame.label())), frames_);
        item->setData(Qt::UserRole, id.index);
        item->setToolTip(plain_tooltip(qt(frame.file.empty() ? frame.module : frame.file)));
        if (frame.owner < trace::Owner::library) item->setForeground(colour_of(std::nullopt));
        if (own == nullptr && site != nullptr && frame.function == site->function && frame.line == site->line)
            own = item;
    }
    frames_->setCurrentItem(own != nullptr ? own : frames_->item(0));
    frames_->scrollToItem(frames_->currentItem(), QAbstractItemView::PositionAtCenter);
}

void SourcePane::show_frame() {
    source_->clear();
    source_->mark_lines({});
    title_->setText("Source");
    source_->setPlaceholderText("No stack is known. Select a finding, a line or a copy.");
    if (frames_->currentItem() == nullptr) return;

    const trace::Frame& frame = trace_->code.frames[{frames_->currentItem()->data(Qt::UserRole).toUInt()}];
    title_->setText(qt(printable(frame.label())));
    source_->setPlaceholderText("This file does not hold that frame's source.");
    const auto file = trace_->code.sources.find(frame.file);
    if (file == trace_->code.sources.end() || !file->second.contains(frame.line)) return;

    QStringList lines;
    int marked = 0;
    std::uint32_t last = 0;
    for (const auto& [number, text] : file->second) {
        if (std::exchange(last, number) + 1 != number && !lines.isEmpty()) lines.append("    ⋮");
        const QString spaced = qt(text).replace('\t', "    ");
        lines.append(QString("%1%2  ").arg(number == frame.line ? "▶" : " ").arg(number, 4) +
                     qt(printable(spaced.toStdString())));
        if (number == frame.line) marked = static_cast<int>(lines.size());
    }
    source_->setPlainText(lines.join('\n'));
    source_->mark_lines({{marked, {}}});
    source_->go_to_line(marked);
}

}  // namespace pinscope::gui
