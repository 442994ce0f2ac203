#include "app/gui/recording/source_pane.hpp"

#include <QVBoxLayout>

#include "app/gui/common/style.hpp"
#include "core/base/text.hpp"

namespace pinscope::gui {
namespace {

constexpr std::size_t most_listed_stacks = 50;

/// Without its folders, which would push its line out of view.
std::string short_label(trace::Frame frame) {
    frame.file = std::string(base_name(frame.file));
    return frame.label();
}

/// "12 library frames: serialization.py:1003 in save", by the one that the user's code called.
QString name_of_fold(const trace::Code& code, std::span<const trace::Id<trace::Frame>> frames) {
    const auto outermost = std::ranges::find_if(frames | std::views::reverse, [&](auto id) {
        return code.frames[id].owner >= trace::Owner::framework;
    });
    const std::string count = counted(frames.size(), "library frame", "library frames");
    if (outermost == frames.rend()) return qt(count);
    const trace::Frame& frame = code.frames[*outermost];
    return qt(printable(count + ": " +
                        (frame.is_python() ? short_label(frame) : std::string(base_name(frame.module)))));
}

}  // namespace

SourcePane::SourcePane(std::shared_ptr<const Exploration> explored)
    : explored_(std::move(explored)),
      figures_(explored_->whole_run),
      title_(one_line_label("source-title")),
      line_(one_line_label("marked-line")) {
    QFont bold = font();
    bold.setBold(true);
    title_->setFont(bold);
    line_->setFont(source_->font());
    stacks_->setAccessibleName("stack");
    frames_->setObjectName("frames");
    frames_->setAccessibleName("frames");
    frames_->setHeaderHidden(true);
    frames_->setIndentation(12);
    frames_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    frames_->setTextElideMode(Qt::ElideMiddle);
    frames_->setMinimumHeight(2 * fontMetrics().height());
    frames_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    source_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    source_->setMinimumHeight(4 * fontMetrics().height());
    auto* head = new QHBoxLayout;
    head->addWidget(title_, 1);
    head->addWidget(stacks_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 2, 0, 0);
    layout->setSpacing(3);
    layout->addLayout(head);
    layout->addWidget(line_);
    layout->addWidget(source_, 7);
    layout->addWidget(frames_, 3);
    connect(stacks_, &QComboBox::currentIndexChanged, this, &SourcePane::list_frames);
    connect(frames_, &QTreeWidget::currentItemChanged, this, &SourcePane::show_frame);
    connect(frames_, &QTreeWidget::itemClicked, this,
            [](QTreeWidgetItem* item) { item->setExpanded(!item->isExpanded()); });
    show_focus({});
}

void SourcePane::show_figures(std::shared_ptr<const analysis::Breakdown> figures) {
    figures_ = std::move(figures);
    show_frame();
}

void SourcePane::show_focus(const Focus& focus) {
    std::vector<std::pair<trace::Id<trace::Stack>, std::uint64_t>> usual_first(focus.stacks.begin(),
                                                                               focus.stacks.end());
    std::erase_if(usual_first, [](const auto& entry) { return !entry.first; });
    std::ranges::stable_sort(usual_first, std::greater(), [](const auto& entry) { return entry.second; });
    wanted_frame_ = focus.frame;
    const bool has_subject = focus.kind != Focus::Kind::nothing || focus.item;
    if_none_ = has_subject ? "The trace has no stack for what is selected."
                           : "Select a finding, a row or a bar to see its line.";
    {
        const QSignalBlocker quiet(stacks_);
        stacks_->clear();
        for (const auto& [stack, count] :
             std::span(usual_first).first(std::min(usual_first.size(), most_listed_stacks)))
            stacks_->addItem(QString("Stack %1 of %2, seen %3×")
                                 .arg(stacks_->count() + 1)
                                 .arg(usual_first.size())
                                 .arg(count),
                             stack.index);
        stacks_->setVisible(stacks_->count() > 1);
    }
    list_frames();
}

void SourcePane::list_frames() {
    frames_->clear();
    frames_->setVisible(stacks_->count() > 0);
    if (stacks_->count() == 0) return show_frame();
    const auto& code = explored_->trace().code;
    const trace::Stack& stack = code.stacks[{stacks_->currentData().toUInt()}];
    const std::span frames(stack.frames);
    const auto is_own = [&](std::size_t depth) {
        return code.frames[frames[depth]].owner == trace::Owner::user ||
               (stack.site && depth == stack.site_depth);
    };
    QTreeWidgetItem* current = nullptr;
    QTreeWidgetItem* fold = nullptr;
    for (std::size_t depth = 0; depth < frames.size(); ++depth) {
        if (is_own(depth)) {
            fold = nullptr;
        } else if (fold == nullptr) {
            std::size_t end = depth;
            while (end < frames.size() && !is_own(end)) ++end;
            fold = new QTreeWidgetItem(frames_, {name_of_fold(code, frames.subspan(depth, end - depth))});
            fold->setForeground(0, colour_of(std::nullopt));
        }
        const trace::Frame& frame = code.frames[frames[depth]];
        auto* item = new QTreeWidgetItem(fold != nullptr ? fold : frames_->invisibleRootItem(),
                                         {qt(printable(frame.label()))});
        item->setData(0, Qt::UserRole, frames[depth].index);
        item->setToolTip(0, plain_tooltip(qt(frame.file.empty() ? frame.module : frame.file)));
        if (wanted_frame_ == frames[depth] || (current == nullptr && stack.site && depth == stack.site_depth))
            current = item;
    }
    if (current == nullptr) return show_frame();
    frames_->setCurrentItem(current);
    frames_->scrollToItem(current, QAbstractItemView::PositionAtCenter);
}

void SourcePane::show_frame() {
    const QTreeWidgetItem* current = frames_->currentItem();
    if (current != nullptr && current->childCount() > 0) return;
    const auto& code = explored_->trace().code;
    const trace::Frame* frame =
        current != nullptr ? &code.frames[{current->data(0, Qt::UserRole).toUInt()}] : nullptr;
    set_line(title_, frame != nullptr ? qt(printable(short_label(*frame))) : "No line");
    const QString if_no_frame = stacks_->count() > 0 ? "No frame of this stack is yours." : if_none_;
    source_->setPlaceholderText(frame != nullptr ? "This file does not hold that frame's source."
                                                 : if_no_frame);
    const auto file = frame != nullptr ? code.sources.find(frame->file) : code.sources.end();
    const bool has_source = file != code.sources.end() && file->second.contains(frame->line);
    line_->setVisible(has_source);
    if (!has_source) return source_->show_lines({}, 0, {});
    set_line(line_, qt(printable(trim(file->second.at(frame->line)))));
    const auto costs = figures_->lines.by_file.find(frame->file);
    source_->show_lines(file->second, frame->line,
                        costs != figures_->lines.by_file.end() ? costs->second : SourceView::Costs());
}

}  // namespace pinscope::gui
