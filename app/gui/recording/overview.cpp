#include "app/gui/recording/overview.hpp"

#include <QGridLayout>

#include "app/gui/common/style.hpp"
#include "core/base/text.hpp"
#include "core/report/answer.hpp"
#include "core/report/budget_outline.hpp"

namespace pinscope::gui {
namespace {

/// In a scene's units: a bar with its key, and the strip beside them and their title.
constexpr double budget_height = 44;
constexpr double strip_height = 60;

}  // namespace

Overview::Overview(std::shared_ptr<const Exploration> explored)
    : explored_(std::move(explored)),
      budget_title_(one_line_label("budget-title")),
      scope_(one_line_label("headline")) {
    const auto& recording = explored_->recording();
    QLabel* warnings = notice_label("warnings");
    QStringList lines;
    for (const auto& warning : recording.warnings) lines.append(qt(printable(warning.text)));
    show_notes(warnings, lines);
    QLabel* answer = headline_label("answer", 1.15);
    const std::string words = report::answer_of(recording);
    answer->setText(with_units_kept(qt(printable(words.empty() ? recording.headline : words))));

    whole_run_->setObjectName("whole-run");
    whole_run_->setFixedHeight(fontMetrics().height() + 6);
    QPalette tinted;
    tinted.setColor(QPalette::Window, QColor(230, 159, 0, 60));
    scope_->setPalette(tinted);
    scope_->setFixedHeight(whole_run_->height());
    connect(whole_run_, &QPushButton::clicked, this, &Overview::whole_run_picked);
    auto* scope = new QHBoxLayout;
    scope->addWidget(scope_, 1);
    scope->addWidget(whole_run_);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(2);
    layout->addWidget(warnings);
    layout->addWidget(answer);
    if (recording.budget)
        layout->addWidget(one_line_label("advice", qt(printable(report::first_advice(recording)))));
    layout->addLayout(pictures());
    layout->addLayout(scope);
}

QLayout* Overview::pictures() {
    const auto& recording = explored_->recording();
    auto* grid = new QGridLayout;
    grid->setSpacing(0);
    grid->setHorizontalSpacing(6);
    for (const auto& [view, height] : {std::pair(budget_, budget_height), {steps_, strip_height}}) {
        view->setFocusPolicy(Qt::StrongFocus);
        view->setCursor(Qt::PointingHandCursor);
        view->setFixedHeight(qCeil(height * type_scale(*this)));
    }
    budget_title_->setAutoFillBackground(true);
    budget_title_->setBackgroundRole(QPalette::Base);
    budget_title_->setForegroundRole(QPalette::PlaceholderText);
    budget_title_->setContentsMargins(3, 0, 0, 0);
    budget_title_->setFixedHeight(steps_->height() - budget_->height());
    grid->addWidget(budget_title_, 0, 0);
    grid->addWidget(budget_, 1, 0);
    grid->addWidget(steps_, 0, 1, 2, 1);
    for (QWidget* part : std::array<QWidget*, 2>{budget_title_, budget_})
        part->setVisible(recording.budget.has_value());
    steps_->setVisible(recording.steps.has_value());
    grid->setColumnStretch(0, recording.budget ? 58 : 0);
    grid->setColumnStretch(1, recording.steps ? 42 : 0);
    connect(budget_, &SceneView::picked, this, [this](std::size_t target) {
        emit part_picked(analysis::all_parts.at(target % analysis::all_parts.size()));
    });
    if (!recording.steps) return grid;
    (strip_ = report::strip_of(recording))->height = strip_height;
    steps_->show_picture(*strip_);
    connect(steps_, &SceneView::picked, this, [this](std::size_t column) {
        emit step_picked(report::columns_of(*strip_, steps_->scene().size.width).at(column));
    });
    return grid;
}

void Overview::show_figures(const analysis::Breakdown& figures) {
    const auto& recording = explored_->recording();
    const auto& range = figures.range;
    // With no other answer, the headline stands above.
    const std::string whole_run =
        report::answer_of(recording).empty() ? "" : "In the whole run: " + recording.headline;
    set_line(scope_, qt(printable(range ? report::describe_range(recording, figures) : whole_run)));
    scope_->setAutoFillBackground(range.has_value());
    whole_run_->setVisible(range.has_value());
    if (strip_) {
        const auto columns = report::columns_of(*strip_, steps_->scene().size.width);
        const auto column = std::ranges::find_if(
            columns, [&](std::size_t step) { return strip_->steps->all[step].span == range; });
        steps_->select(static_cast<std::size_t>(column - columns.begin()));
    }
    if (!recording.budget) return;
    set_line(budget_title_, qt(report::budget_title(recording, figures)));
    const analysis::TimeParts parts =
        range ? figures.parts.value_or(analysis::TimeParts()) : report::parts_of_a_step(recording);
    budget_->show_picture(
        report::BudgetPicture{budget_title_->text().toStdString(), {{"", parts}}, budget_height / 2});
}

}  // namespace pinscope::gui
