#pragma once

#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTabWidget>

#include "app/gui/common/job.hpp"
#include "app/gui/common/page.hpp"
#include "core/analysis/timeline.hpp"

namespace pinscope::gui {

class OutlineView;
class ShareBars;
class SourcePane;
class TableView;
class TimelineView;

/// A traced program. Selecting a finding, a line or a copy selects it in every view.
class RecordingPage : public Page {
public:
    RecordingPage(std::shared_ptr<const analysis::Analysis> analysed,
                  std::shared_ptr<const analysis::Timeline> timeline);

    [[nodiscard]] Results results() const override {
        return [analysed = analysis_] { return *analysed; };
    }
    [[nodiscard]] bool is_busy() const override { return totalling_.is_running(); }

private:
    [[nodiscard]] const analysis::RecordingAnalysis& recording() const { return *analysis_->recording; }
    void lay_out();
    QWidget* findings_tab();
    QWidget* lines_tab();
    void add_other_tabs();

    void pick_finding(std::size_t row);
    void pick_item(analysis::TimelineItem item);
    void select(trace::Id<trace::Site> site, trace::Id<trace::Stack> stack);
    void show_finding();
    void total_the_range();
    void show_totals(std::optional<trace::Span> range, const analysis::Totals& totals,
                     std::vector<analysis::SiteRow> sites);

    std::shared_ptr<const analysis::Analysis> analysis_;
    std::vector<analysis::SiteRow> sites_;  ///< Of the selected range.
    QLabel* headline_;
    QPushButton* whole_run_ = new QPushButton("&Whole Run");
    ShareBars* shares_;
    QTabWidget* tabs_ = new QTabWidget;
    TableView* findings_;
    OutlineView* finding_;
    QPushButton* lesson_ = new QPushButton("Open a &lesson that bears on it →");
    QLineEdit* filter_ = new QLineEdit;
    TableView* lines_;
    SourcePane* source_;
    QLabel* selection_;
    TimelineView* timeline_;
    Job totalling_;
};

}  // namespace pinscope::gui
