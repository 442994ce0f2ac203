#pragma once

#include <QComboBox>
#include <QLabel>
#include <QTreeWidget>

#include "app/gui/recording/exploration.hpp"
#include "app/gui/recording/source_view.hpp"

namespace pinscope::gui {

/// The stacks that lead to the selection, with libraries' frames folded away, and the source that the
/// recording kept of any frame.
class SourcePane : public QWidget {
public:
    explicit SourcePane(std::shared_ptr<const Exploration> explored);

    void show_focus(const Focus& focus);
    void show_figures(std::shared_ptr<const analysis::Breakdown> figures);

private:
    void list_frames();
    void show_frame();

    std::shared_ptr<const Exploration> explored_;
    std::shared_ptr<const analysis::Breakdown> figures_;
    trace::Id<trace::Frame> wanted_frame_;
    QString if_none_;
    QLabel* title_;
    QLabel* line_;  ///< The marked one without its indent, which may push it out of the view below.
    SourceView* source_ = new SourceView;
    QComboBox* stacks_ = new QComboBox;
    QTreeWidget* frames_ = new QTreeWidget;
};

}  // namespace pinscope::gui
