#include "app/gui/recording/recording_page.hpp"

#include <QShortcut>

#include "app/gui/common/outline_view.hpp"
#include "app/gui/common/plot.hpp"
#include "app/gui/common/style.hpp"
#include "app/gui/common/table_view.hpp"
#include "app/gui/common/timeline_view.hpp"
#include "app/gui/recording/share_bars.hpp"
#include "app/gui/recording/source_pane.hpp"
#include "core/base/text.hpp"
#include "core/report/advice_report.hpp"
#include "core/report/answer.hpp"
#include "core/report/budget_outline.hpp"
#include "core/report/charts.hpp"
#include "core/report/outlines.hpp"
#include "core/report/recording_tables.hpp"

namespace pinscope::gui {
namespace {

/// Leaves the selection alone if it is on that line already: a line can have several rows.
void select_row_at(TableView& view, const auto& rows, trace::Id<trace::Site> site) {
    if (view.selected() && rows[*view.selected()].site == site) return;
    const auto row = std::ranges::find_if(rows, [&](const auto& it) { return it.site == site; });
    view.select(row != rows.end() ? std::optional<std::size_t>(row - rows.begin()) : std::nullopt);
}

QWidget* chart_or_words(const report::Chart& chart, const QString& if_empty) {
    if (!chart.is_empty()) return new ChartPlot(chart);
    QLabel* label = plain_label("empty", if_empty);
    label->setAlignment(Qt::AlignCenter);
    return label;
}

}  // namespace

RecordingPage::RecordingPage(std::shared_ptr<const analysis::Analysis> analysed,
                             std::shared_ptr<const analysis::Timeline> timeline)
    : analysis_(std::move(analysed)),
      headline_(recording().budget ? plain_label("headline") : headline_label("headline", 1.2)),
      shares_(new ShareBars),
      findings_(new TableView("findings")),
      finding_(new OutlineView("finding")),
      lines_(new TableView("lines")),
      source_(new SourcePane(recording().recording().trace)),
      selection_(one_line_label("selection", TimelineView::help)),
      timeline_(new TimelineView) {
    lay_out();
    timeline_->show_timeline(std::move(timeline));
    if (recording().budget) shares_->show_budget(report::budget_bars(recording()));
    show_totals(std::nullopt, recording().totals, recording().sites);

    connect(findings_, &TableView::picked, this, &RecordingPage::pick_finding);
    connect(lines_, &TableView::picked, this, [this](std::size_t row) { select(sites_.at(row).site, {}); });
    connect(filter_, &QLineEdit::textChanged, lines_, &TableView::filter);
    connect(timeline_, &TimelineView::picked, this, &RecordingPage::pick_item);
    connect(timeline_, &TimelineView::range_changed, this, &RecordingPage::total_the_range);
    connect(whole_run_, &QPushButton::clicked, this, [this] { timeline_->set_range(std::nullopt); });
    connect(new QShortcut(QKeySequence::Find, this), &QShortcut::activated, this, [this] {
        tabs_->setCurrentWidget(filter_->parentWidget());
        filter_->setFocus();
    });

    if (!recording().findings.found.empty()) {
        findings_->select(0);
        pick_finding(0);
    } else if (!sites_.empty()) {
        select(sites_.front().site, {});
    } else {
        show_finding();
    }
}

void RecordingPage::lay_out() {
    tabs_->setObjectName("views");
    tabs_->addTab(findings_tab(), QString("Findings (%1)").arg(recording().findings.found.size()));
    tabs_->addTab(lines_tab(), "By line");
    add_other_tabs();

    QLabel* warnings = notice_label("warnings");
    QStringList lines;
    for (const auto& warning : recording().warnings) lines.append(qt(printable(warning.text)));
    show_notes(warnings, lines);
    whole_run_->setObjectName("whole-run");
    auto* transfers = new QHBoxLayout;
    transfers->addWidget(headline_, 1);
    transfers->addWidget(whole_run_);

    auto* layout = new QVBoxLayout(this);
    layout->setSpacing(4);
    layout->addWidget(warnings);
    layout->addWidget(one_line_label("provenance", qt(printable(recording().provenance))));
    if (const std::string words = report::answer_of(recording()); !words.empty()) {
        QLabel* lead = recording().budget ? headline_label("answer", 1.2) : plain_label("answer");
        lead->setText(qt(printable(words)));
        layout->addWidget(lead);
    }
    if (recording().budget)
        layout->addWidget(one_line_label("advice", qt(printable(report::first_advice(recording())))));
    layout->addLayout(transfers);
    layout->addWidget(shares_);
    QWidget* views = remembered_splitter("recording-across", Qt::Horizontal, {tabs_, source_}, {64, 36});
    layout->addWidget(remembered_splitter("recording-down", Qt::Vertical,
                                          {views, stacked({timeline_, selection_}, timeline_)}, {66, 34}),
                      1);
}

QWidget* RecordingPage::findings_tab() {
    findings_->show_table(report::finding_table(recording()));
    findings_->fit_height(4);
    findings_->setHidden(recording().findings.found.empty());
    lesson_->setObjectName("lesson");
    lesson_->setFlat(true);
    connect(lesson_, &QPushButton::clicked, this, [this] {
        emit lesson_requested(recording().findings.found.at(findings_->selected().value()).lesson);
    });
    return stacked({findings_, finding_, lesson_}, finding_);
}

QWidget* RecordingPage::lines_tab() {
    filter_->setObjectName("filter");
    filter_->setPlaceholderText("Filter by file, direction or memory (Ctrl+F)");
    filter_->setClearButtonEnabled(true);
    return stacked({filter_, lines_, plain_label("key", qt(report::site_table_key))}, lines_);
}

void RecordingPage::add_other_tabs() {
    if (recording().budget) {
        report::Outline outline;
        report::add_bottleneck_advice(outline, recording());
        const bool advice_leads = !outline.blocks.empty() && report::first_fix(recording()) == nullptr;
        report::add_budget(outline, recording());
        report::add_time_details(outline, recording());
        auto* time = new OutlineView("time");
        time->show_outline(outline);
        tabs_->addTab(time, "Time");
        if (advice_leads || recording().findings.found.empty()) tabs_->setCurrentWidget(time);
    }
    const QString no_copies = "No copy of a known size crossed the link.";
    tabs_->addTab(chart_or_words(report::size_histogram(recording()), no_copies), "Sizes");
    tabs_->addTab(chart_or_words(report::achieved_bandwidth(recording()), no_copies), "Bandwidth");

    QWidget* locked = chart_or_words(report::locked_memory(recording()),
                                     recording().recording().is_imported()
                                         ? "An imported trace does not say what was locked."
                                         : "No memory was seen to be locked.");
    auto* ledger = new TableView("ledger");
    ledger->show_table(report::ledger_table(recording()));
    ledger->fit_height(3);
    ledger->setHidden(recording().ledger.rows.empty());
    connect(ledger, &TableView::picked, this, [this](std::size_t row) {
        select(recording().ledger.rows.at(row).site, recording().ledger.rows.at(row).stack);
    });
    tabs_->addTab(stacked({locked, ledger}, locked), "Locked RAM");

    report::Outline rest;
    rest.table("Transfers", report::transfer_table(recording().totals));
    rest.table("Failed calls", report::failure_table(recording()));
    rest.table("By process", report::process_table(recording()));
    report::add_remarks(rest, recording(), {.all = true});
    auto* notes = new OutlineView("notes");
    notes->show_outline(rest);
    tabs_->addTab(notes, "Totals and notes");
}

void RecordingPage::pick_finding(std::size_t row) {
    const analysis::Finding& finding = recording().findings.found.at(row);
    select(finding.site, finding.stack);
}

void RecordingPage::pick_item(analysis::TimelineItem item) {
    const auto& timeline = *timeline_->scene().timeline;
    if (const auto stack = timeline.stack_of(item)) select(timeline.trace().code.site_of(stack), stack);
    selection_->setText(qt(printable(timeline.details(item))));
}

void RecordingPage::select(trace::Id<trace::Site> site, trace::Id<trace::Stack> stack) {
    select_row_at(*findings_, recording().findings.found, site);
    select_row_at(*lines_, sites_, site);
    show_finding();
    const bool has_row = !stack && lines_->selected();
    source_->show_stacks(has_row ? sites_.at(*lines_->selected()).stacks : SourcePane::Stacks{{stack, 1}});
    timeline_->mark(site);
    selection_->setText(TimelineView::help);
}

void RecordingPage::show_finding() {
    report::Outline outline;
    const auto& found = recording().findings.found;
    if (const auto row = findings_->selected()) {
        report::add_finding(outline, recording(), found.at(*row));
        outline.blocks.pop_back();  // It names the lesson, which has a button here.
    } else if (found.empty()) {
        outline.heading(report::findings_sentence(recording()));
        report::add_remarks(outline, recording());
    } else {
        outline.say("The selected line has no finding.", report::Tone::aside);
    }
    lesson_->setVisible(findings_->selected().has_value());
    finding_->show_outline(outline);
}

void RecordingPage::total_the_range() {
    if (totalling_.is_running()) return;  // It looks again when it ends.
    const auto range = timeline_->scene().range;
    if (!range) return show_totals(range, recording().totals, recording().sites);
    const auto work = [this, range, subject = recording().subject](const std::stop_token& /*stop*/) {
        analysis::Totals totals;
        totals.add(subject->trace(), range);
        totalling_.post([this, range, totals, sites = analysis::site_table(*subject, range)] {
            show_totals(range, totals, sites);
        });
    };
    totalling_.start(work, [this, range](const QString& problem) {
        if (!problem.isEmpty()) headline_->setText(problem);
        if (timeline_->scene().range != range) total_the_range();
    });
}

void RecordingPage::show_totals(std::optional<trace::Span> range, const analysis::Totals& totals,
                                std::vector<analysis::SiteRow> sites) {
    sites_ = std::move(sites);
    QString findings =
        recording().sites.empty() ? "" : ' ' + qt(report::findings_sentence(recording())) + '.';
    // A number stays on the line of its unit.
    if (findings.contains("worth")) findings[findings.lastIndexOf(' ')] = QChar::Nbsp;
    headline_->setText(range ? qt("In the selected " + format_duration(range->duration()) + ": " +
                                  analysis::describe(sites_))
                             : qt(recording().headline) + findings);
    whole_run_->setVisible(range.has_value());
    shares_->show_totals(totals);
    lines_->show_table(report::site_table(recording(), sites_));
}

}  // namespace pinscope::gui
