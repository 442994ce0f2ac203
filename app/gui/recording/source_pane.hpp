#pragma once

#include <QComboBox>
#include <QLabel>
#include <QListWidget>

#include "app/gui/common/code_view.hpp"
#include "core/model/trace.hpp"

namespace pinscope::gui {

/// The stacks that lead to a line, and the source that the recording kept of any of their frames.
class SourcePane : public QWidget {
public:
    using Stacks = std::map<trace::Id<trace::Stack>, std::uint64_t>;

    explicit SourcePane(std::shared_ptr<const trace::Trace> traced);

    /// Each with how often it was seen.
    void show_stacks(const Stacks& stacks);

private:
    void list_frames();
    void show_frame();

    std::shared_ptr<const trace::Trace> trace_;
    QLabel* title_;
    CodeView* source_ = new CodeView("source");
    QComboBox* stacks_ = new QComboBox;
    QListWidget* frames_ = new QListWidget;
};

}  // namespace pinscope::gui
