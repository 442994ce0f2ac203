#include "app/gui/recording/recording_page.hpp"

#include <QMouseEvent>
#include <QVBoxLayout>

#include "app/gui/common/style.hpp"
#include "app/gui/recording/overview.hpp"
#include "app/gui/recording/recording_tab.hpp"
#include "app/gui/recording/source_pane.hpp"
#include "app/gui/recording/timeline_pane.hpp"
#include "core/base/text.hpp"
#include "core/report/budget_outline.hpp"
#include "core/report/file_names.hpp"

namespace pinscope::gui {

RecordingPage::RecordingPage(std::shared_ptr<const Exploration> explored)
    : explored_(std::move(explored)),
      overview_(new Overview(explored_)),
      scope_(one_line_label("scope")),
      source_(new SourcePane(explored_)),
      timeline_(new TimelinePane(explored_)) {
    add_tabs();
    lay_out();
    connect_views();
    add_keys();
    const analysis::Breakdown& whole = *explored_->whole_run;
    const auto& budget = explored_->recording().budget;
    here().focus =
        explored_->cards.empty()
            ? focus_on_cause(*explored_, whole, budget ? budget->bottleneck : analysis::Part::transfers)
            : focus_on_card(*explored_, 0);
    if (!here().focus.site && !here().focus.card && !whole.sites.empty())
        here().focus = focus_on_line(*explored_, whole.sites.front().site, whole.sites.front().stacks);
    show_figures(explored_->whole_run);
    show_focus(false);
}

QString RecordingPage::origin() const {
    const format::Recording& recording = explored_->recording().recording();
    return qt(recording.format + ' ' + join(recording.start.command, " "));
}

bool RecordingPage::is_busy() const {
    return totalling_.is_running() || timeline_->is_busy();
}

void RecordingPage::add_tabs() {
    tabs_->setObjectName("views");
    const std::array<std::pair<const char*, RecordingTab* (*)(Explored)>, 8> all{
        {{"Findings", findings_tab},
         {"Lines", lines_tab},
         {"Buffers", buffers_tab},
         {"Kernels", kernels_tab},
         {"Gaps", gaps_tab},
         {"Steps", steps_tab},
         {"Charts", charts_tab},
         {"Totals, notes", totals_tab}}};
    for (const auto& [title, make] : all) tabs_->addTab(views_.emplace_back(make(explored_)), title);
    scope_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    scope_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    scope_->setContentsMargins(0, 0, 4, 4);
    tabs_->setCornerWidget(scope_);
}

QLayout* RecordingPage::title_bar() {
    auto* bar = new QHBoxLayout;
    bar->setSpacing(2);
    for (QToolButton* button : {back_, forward_}) {
        const bool is_back = button == back_;
        button->setObjectName(is_back ? "back" : "forward");
        button->setAccessibleName(button->objectName());
        button->setToolTip(is_back ? "Back (Alt+←)" : "Forward (Alt+→)");
        button->setArrowType(is_back ? Qt::LeftArrow : Qt::RightArrow);
        button->setShortcut(is_back ? QKeySequence("Alt+Left") : QKeySequence("Alt+Right"));
        button->setFixedHeight(fontMetrics().height() + 6);
        connect(button, &QToolButton::clicked, this, [this, is_back] { travel(is_back ? -1 : 1); });
        bar->addWidget(button);
    }
    bar->addSpacing(6);
    const std::string file = report::name_of_files(explored_->analysed->files);
    bar->addWidget(
        one_line_label("provenance", qt(printable(file + ". " + explored_->recording().provenance))), 1);
    return bar;
}

void RecordingPage::lay_out() {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 4, 6, 3);
    layout->setSpacing(2);
    layout->addLayout(title_bar());
    layout->addWidget(overview_);
    QWidget* views = remembered_splitter("recording-across", Qt::Horizontal, {tabs_, source_}, {66, 34});
    layout->addWidget(remembered_splitter("recording-down", Qt::Vertical, {views, timeline_}, {55, 45}), 1);
    setFocusProxy(&timeline_->view());
    connect(&timeline_->expand(), &QToolButton::toggled, this, [this, views](bool is_expanded) {
        views->setHidden(is_expanded);
        overview_->setHidden(is_expanded);
        timeline_->view().setFocus();
        show_state();
        emit room_wanted(is_expanded);
    });
}

void RecordingPage::connect_views() {
    for (RecordingTab* view : views_) {
        connect(view, &RecordingTab::picked, this,
                [this](const Focus& focus, bool goes_there) { pick(focus, goes_there); });
        connect(view, &RecordingTab::step_picked, this, &RecordingPage::pick_step);
        connect(view, &RecordingTab::lesson_requested, this, &Page::lesson_requested);
    }
    connect(tabs_, &QTabWidget::currentChanged, this, &RecordingPage::show_state);
    connect(overview_, &Overview::part_picked, this, &RecordingPage::pick_part);
    connect(overview_, &Overview::step_picked, this, &RecordingPage::pick_step);
    connect(overview_, &Overview::whole_run_picked, this, [this] { pick_range(std::nullopt); });
    connect(&timeline_->view(), &TimelineView::picked, this, &RecordingPage::pick_item);
    connect(&timeline_->view(), &TimelineView::range_picked, this, &RecordingPage::pick_range);
    connect(timeline_, &TimelinePane::stepped_to, this, &RecordingPage::step_to);
    connect(&timeline_->search(), &QLineEdit::textChanged, this, [this](const QString& text) {
        for (RecordingTab* view : views_) {
            view->filter(text);
            view->show_focus(here().focus);
        }
        show_state();
    });
}

void RecordingPage::add_keys() {
    const auto add = [this](const QKeySequence& keys, auto act) {
        connect(new QShortcut(keys, this), &QShortcut::activated, this, act);
    };
    add(QKeySequence::Find, [this] {
        timeline_->search().setFocus();
        timeline_->search().selectAll();
    });
    add(Qt::Key_F3, [this] { timeline_->step(true); });
    add(Qt::SHIFT | Qt::Key_F3, [this] { timeline_->step(false); });
    add(Qt::Key_F11, [this] { timeline_->expand().toggle(); });
    connect(escape_, &QShortcut::activated, this, &RecordingPage::escape);
}

void RecordingPage::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::BackButton) back_->click();
    if (event->button() == Qt::ForwardButton) forward_->click();
}

void RecordingPage::hideEvent(QHideEvent* event) {
    if (!event->spontaneous()) timeline_->expand().setChecked(false);
}

void RecordingPage::escape() {
    QLineEdit& search = timeline_->search();
    if (!search.text().isEmpty() && (search.hasFocus() || !here().range)) return search.clear();
    here().range ? pick_range(std::nullopt) : timeline_->expand().setChecked(false);
}

void RecordingPage::note_view() {
    here().view = timeline_->view().scene().view;
    here().tab = tabs_->currentIndex();
}

void RecordingPage::go(Place place, bool goes_there) {
    constexpr std::size_t longest_history = 200;
    note_view();
    history_.resize(place.is_passing && here().is_passing ? at_ : at_ + 1);
    if (history_.size() == longest_history) history_.erase(history_.begin());
    at_ = history_.size();
    history_.push_back(std::move(place));
    show_place(goes_there);
}

void RecordingPage::travel(int by) {
    note_view();
    at_ = static_cast<std::size_t>(static_cast<std::ptrdiff_t>(at_) + by);
    here().is_passing = false;
    tabs_->setCurrentIndex(here().tab);
    timeline_->view().set_view(here().view);
    show_place(false);
}

void RecordingPage::pick(const Focus& focus, bool goes_there, bool is_passing) {
    go({.focus = focus, .range = here().range, .is_passing = is_passing}, goes_there);
}

void RecordingPage::pick_item(analysis::TimelineItem item, bool is_passing) {
    if (item.kind == analysis::TimelineItem::Kind::step && !is_passing) return pick_step(item.row);
    pick(focus_on_item(*explored_, item), false, is_passing);
}

/// What is stepped through stays marked, and its card open.
void RecordingPage::step_to(analysis::TimelineItem item) {
    const Focus& from = here().focus;
    Focus focus = focus_on_item(*explored_, item);
    if (timeline_->marks_search()) return pick(focus, false, true);
    std::tie(focus.kind, focus.gap, focus.card) = std::tie(from.kind, from.gap, from.card);
    if (from.kind == Focus::Kind::buffer) focus.buffer = from.buffer;
    if (from.kind == Focus::Kind::gap || (!focus.site && from.site))
        std::tie(focus.site, focus.stacks) = std::tie(from.site, from.stacks);
    here().focus = focus;
    show_focus(false);
}

void RecordingPage::pick_step(std::size_t step) {
    const trace::Span span = explored_->recording().steps->all.at(step).span;
    if (span != here().range) {
        go({.range = span});
        follows_cause_ = true;
    }
    timeline_->view().fit(span);
}

void RecordingPage::pick_part(analysis::Part part) {
    pick(focus_on_cause(*explored_, *figures_, part), true);
    constexpr std::array tabs{Tab::kernels, Tab::lines, Tab::kernels, Tab::gaps, Tab::gaps};
    tabs_->setCurrentIndex(static_cast<int>(tabs.at(static_cast<std::size_t>(part))));
}

void RecordingPage::pick_range(std::optional<trace::Span> range) {
    if (range != here().range) go({.focus = here().focus, .range = range});
}

void RecordingPage::show_place(bool goes_there) {
    follows_cause_ = false;
    timeline_->view().show_range(here().range);
    if (std::exchange(totalled_, here().range) != here().range) total_range();
    show_focus(goes_there);
}

void RecordingPage::show_focus(bool goes_there) {
    const Focus focus = here().focus;  // Going there selects a bar, and so changes it.
    for (RecordingTab* view : views_) view->show_focus(focus);
    source_->show_focus(focus);
    timeline_->show_focus(focus, goes_there);
    show_state();
}

void RecordingPage::total_range() {
    totalling_.cancel();
    if (!totalled_) return show_figures(explored_->whole_run);
    totalling_.start([this, explored = explored_, range = totalled_](const std::stop_token& /*stop*/) {
        return [this, figures = std::make_shared<analysis::Breakdown>(
                          analysis::break_down(explored->recording(), range))] {
            show_figures(figures);
            if (const auto& parts = figures->parts; std::exchange(follows_cause_, false) && parts)
                here().focus = focus_on_cause(
                    *explored_, *figures,
                    std::ranges::max(analysis::all_parts, {}, [&](auto it) { return (*parts)[it]; }));
            show_focus(false);
        };
    });
}

void RecordingPage::show_figures(std::shared_ptr<const analysis::Breakdown> figures) {
    figures_ = std::move(figures);
    overview_->show_figures(*figures_);
    for (RecordingTab* view : views_) view->show_figures(figures_);
    source_->show_figures(figures_);
}

void RecordingPage::show_state() {
    back_->setEnabled(at_ > 0);
    forward_->setEnabled(at_ + 1 < history_.size());
    escape_->setEnabled(here().range || !timeline_->search().text().isEmpty() ||
                        timeline_->expand().isChecked());
    const bool is_of_the_range =
        figures_ && figures_->range &&
        views_.at(static_cast<std::size_t>(tabs_->currentIndex()))->follows_the_range();
    const std::string range =
        is_of_the_range ? report::name_of(explored_->recording(), *figures_->range) : "";
    set_line(scope_, is_of_the_range ? qt("for " + (range.starts_with("step") ? range : "the range"))
                                     : "for the whole run");
    QFont font = scope_->font();
    font.setBold(is_of_the_range);
    scope_->setFont(font);
}

}  // namespace pinscope::gui
