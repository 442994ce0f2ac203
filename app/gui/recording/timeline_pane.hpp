#pragma once

#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

#include "app/gui/common/latest_job.hpp"
#include "app/gui/common/timeline/timeline_view.hpp"
#include "app/gui/recording/exploration.hpp"

namespace pinscope::gui {

/// The timeline, with its search and its minimap. It marks what was searched for or selected last, and steps
/// through that.
class TimelinePane : public QWidget {
    Q_OBJECT

public:
    explicit TimelinePane(std::shared_ptr<const Exploration> explored);

    /// With `goes_there`, it zooms to it, once its items have been found.
    void show_focus(const Focus& focus, bool goes_there);
    void step(bool forwards);

    [[nodiscard]] TimelineView& view() const { return *view_; }
    [[nodiscard]] QLineEdit& search() const { return *search_; }
    [[nodiscard]] QToolButton& expand() const { return *expand_; }
    [[nodiscard]] bool marks_search() const { return marks_search_; }
    [[nodiscard]] bool is_busy() const { return marking_.is_running(); }

signals:
    void stepped_to(pinscope::analysis::TimelineItem item);

private:
    void mark_search();
    void mark_focus();
    void mark(const QString& name, std::function<analysis::TimelineItems(const std::stop_token&)> find);
    void go_to_marks();
    [[nodiscard]] analysis::TimelineItem first_to_show() const;
    void count();
    [[nodiscard]] std::optional<std::size_t> place_of_selected() const;

    std::shared_ptr<const Exploration> explored_;
    TimelineView* view_ = new TimelineView;
    QLineEdit* search_ = new QLineEdit;
    QToolButton* expand_ = new QToolButton;
    QLabel* count_;
    QLabel* details_;
    Focus focus_;
    bool marks_search_ = false;
    QString marked_name_;
    std::function<void()> once_marked_;
    LatestJob marking_{[this](const QString& problem) { count_->setText(problem); }};
};

}  // namespace pinscope::gui
