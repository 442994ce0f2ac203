#pragma once

#include <QLabel>
#include <QShortcut>
#include <QTabWidget>
#include <QToolButton>

#include "app/gui/common/latest_job.hpp"
#include "app/gui/common/page.hpp"
#include "app/gui/recording/exploration.hpp"

namespace pinscope::gui {

class Overview;
class RecordingTab;
class SourcePane;
class TimelinePane;

/// A traced program. All its views share one selection and one range, with a history.
class RecordingPage : public Page {
public:
    static constexpr const char* help =
        "Alt+← →: back and forward. Ctrl+F: search. F3, Shift+F3: next and previous. F11: the timeline takes "
        "the "
        "whole window. Esc: the whole run.";

    explicit RecordingPage(std::shared_ptr<const Exploration> explored);

    [[nodiscard]] Results results() const override {
        return [analysed = explored_->analysed] { return *analysed; };
    }
    [[nodiscard]] QString origin() const override;
    [[nodiscard]] bool is_busy() const override;

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    /// In the order of the tabs.
    enum class Tab : std::uint8_t { findings, lines, buffers, kernels, gaps, steps, charts, totals };

    /// What Back returns to.
    struct Place {
        Focus focus{};
        std::optional<trace::Span> range{};
        trace::Span view{};
        int tab = 0;
        bool is_passing = false;  ///< It was stepped to, and the next step takes its place.
    };

    void lay_out();
    QLayout* title_bar();
    void add_tabs();
    void connect_views();
    void add_keys();

    void go(Place place, bool goes_there = false);
    void pick(const Focus& focus, bool goes_there, bool is_passing = false);
    void pick_item(analysis::TimelineItem item, bool is_passing);
    void step_to(analysis::TimelineItem item);
    void pick_step(std::size_t step);
    void pick_part(analysis::Part part);
    void pick_range(std::optional<trace::Span> range);
    void travel(int by);
    void escape();

    [[nodiscard]] Place& here() { return history_.at(at_); }
    void note_view();
    void show_place(bool goes_there);
    void show_focus(bool goes_there);
    void total_range();
    void show_figures(std::shared_ptr<const analysis::Breakdown> figures);
    void show_state();

    std::shared_ptr<const Exploration> explored_;
    std::shared_ptr<const analysis::Breakdown> figures_;
    std::optional<trace::Span> totalled_;  ///< The range whose figures are shown, or on their way.
    bool follows_cause_ = false;           ///< When they come, their main cause is selected.
    std::vector<Place> history_{{}};
    std::size_t at_ = 0;

    QToolButton* back_ = new QToolButton;
    QToolButton* forward_ = new QToolButton;
    Overview* overview_;
    QTabWidget* tabs_ = new QTabWidget;
    std::vector<RecordingTab*> views_;
    QLabel* scope_;
    SourcePane* source_;
    TimelinePane* timeline_;
    QShortcut* escape_ = new QShortcut(Qt::Key_Escape, this);
    LatestJob totalling_{[this](const QString& problem) { scope_->setText(problem); }};
};

}  // namespace pinscope::gui
