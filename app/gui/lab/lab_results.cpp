#include "app/gui/lab/lab_results.hpp"

#include "app/gui/common/path_player.hpp"
#include "app/gui/common/style.hpp"
#include "app/gui/common/table_view.hpp"
#include "app/gui/common/timeline/timeline_view.hpp"
#include "app/gui/lab/point_card.hpp"
#include "app/gui/lab/sweep_plot.hpp"
#include "core/base/text.hpp"
#include "core/report/lab_table.hpp"
#include "core/report/pictures/map_picture.hpp"

namespace pinscope::gui {

LabResults::LabResults()
    : headline_(headline_label("headline", 1.35)),
      detail_(plain_label("detail")),
      map_view_(new SceneView("map")),
      curve_(new SweepPlot),
      player_(new PathPlayer),
      not_traced_(
          quiet_label("not-traced", "These points were not traced, so their data path is not known.")),
      bars_title_(caption_label({})),
      bars_(new SceneView("pass")),
      break_even_(new ChartPlot),
      card_(new PointCard),
      timeline_(new TimelineView),
      table_(new TableView("points")) {
    for (SceneView* picture : {map_view_, bars_}) picture->setFocusPolicy(Qt::StrongFocus);
    break_even_->setObjectName("break-even");
    bars_title_->setMargin(4);
    tabs_->setObjectName("views");
    tabs_->setAccessibleName("views of the run");
    tabs_->addTab(map_view_, "Overview");
    tabs_->addTab(path_tab(), "Data path");
    tabs_->addTab(stacked({bars_title_, bars_}, bars_), "One pass");
    tabs_->addTab(break_even_, "Cost of pinning");
    tabs_->addTab(stacked({card_, timeline_, one_line_label("keys", TimelineView::help)}, timeline_),
                  "Trace");
    tabs_->addTab(stacked({table_, quiet_label("key", qt(report::lab_table_key))}, table_), "Table");

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(3);
    layout->addWidget(headline_);
    layout->addWidget(detail_);
    layout->addWidget(tabs_, 1);
    layout->addStretch();

    connect(tabs_, &QTabWidget::currentChanged, this, &LabResults::refresh);
    connect(map_view_, &SceneView::picked, this, &LabResults::open_cell);
    connect(curve_, &SweepPlot::picked, this, &LabResults::pick);
    connect(bars_, &SceneView::picked, this, [this](std::size_t bar) {
        if (bar < at_size_.size()) pick(lab::Case(at_size_[bar].point.asked));
    });
    connect(table_, &TableView::picked, this, [this](std::size_t row) { pick(rows_.at(row).point.asked); });
}

QWidget* LabResults::path_tab() {
    quantity_->setObjectName("quantity");
    quantity_->setAccessibleName("what the curve shows");
    quantity_->addItems({"Curve: speed", "Curve: time", "Curve: PCIe bytes"});
    race_->setObjectName("race");
    race_->setChecked(true);
    race_->setToolTip("Up to three of the ticked modes, side by side on one clock.");
    tabs_->setCornerWidget(quantity_);
    player_->add_control(race_);
    connect(quantity_, &QComboBox::currentIndexChanged, this, &LabResults::refresh);
    connect(race_, &QCheckBox::toggled, this, &LabResults::refresh);
    return remembered_splitter("lab-down", Qt::Vertical, {curve_, stacked({not_traced_, player_}, player_)},
                               {26, 74});
}

void LabResults::open_map() {
    tabs_->setCurrentIndex(static_cast<int>(View::map));
}

void LabResults::drop_map() {
    tabs_->setTabVisible(static_cast<int>(View::map), false);
    tabs_->setCurrentIndex(static_cast<int>(View::path));
}

void LabResults::show_points(Shown shown) {
    shown_ = std::move(shown);
    map_ = analysis::map_of(shown_.rows);
    map_view_->show_picture(report::MapPicture{map_});
    rows_ = analysis::rows_of(shown_.rows, shown_.kernel);
    if (picked_) picked_->kernel = shown_.kernel;
    table_->show_table(report::lab_table(rows_));
    tabs_->setHidden(shown_.rows.empty());
    refresh();
}

void LabResults::open(const lab::Case& point, View view) {
    emit kernel_picked(point.kernel);
    picked_ = point;
    tabs_->setCurrentIndex(static_cast<int>(view));
    refresh();
}

void LabResults::open_cell(std::size_t cell) {
    // A copy, since opening it replaces the rows.
    const lab::Case winner = analysis::winner_among(shown_.rows, map_.cells.at(cell).verdict).point.asked;
    open(winner, View::path);
    curve_->setFocus();
}

void LabResults::pick(const lab::Case& point) {
    picked_ = point;
    refresh();
}

const analysis::LabRow* LabResults::selected() const {
    const auto found = std::ranges::find(rows_, selected_, [](const auto& row) { return row.point.asked; });
    return found != rows_.end() ? &*found : nullptr;
}

void LabResults::refresh() {
    const auto verdict =
        analysis::judge(rows_, shown_.kernel, picked_ ? std::optional(picked_->size) : std::nullopt);
    selected_ = picked_;
    if (selected() == nullptr && !rows_.empty())
        selected_ = (verdict ? analysis::winner_among(rows_, *verdict) : rows_.front()).point.asked;
    at_size_ = selected() != nullptr ? analysis::rows_of(rows_, shown_.kernel, selected_->size)
                                     : decltype(at_size_)();
    const auto baseline = analysis::rows_of(shown_.baseline, shown_.kernel);
    show_answer(verdict);

    const auto cell = std::ranges::find_if(map_.cells, [&](const auto& it) {
        return selected_ && it.verdict.kernel == shown_.kernel && it.verdict.size == selected_->size;
    });
    map_view_->select(static_cast<std::size_t>(cell - map_.cells.begin()));
    const auto quantity = static_cast<report::Quantity>(quantity_->currentIndex());
    tabs_->setCornerWidget(view() == View::path ? quantity_ : nullptr);
    quantity_->setVisible(view() == View::path);
    const std::array<QWidget*, 6> main_views{map_view_, curve_, bars_, break_even_, timeline_, table_};
    setFocusProxy(main_views.at(static_cast<std::size_t>(view())));
    curve_->show_sweep(report::sweep_chart(rows_, shown_.link, quantity, baseline), rows_, quantity,
                       selected_);
    report::Bars bars = report::pass_bars(
        at_size_, at_size_.empty() ? at_size_ : analysis::rows_of(baseline, shown_.kernel, selected_->size));
    bars_title_->setText(qt(bars.title));
    bars_->show_picture(std::move(bars));
    bars_->select(static_cast<std::size_t>(
        std::ranges::find(at_size_, selected_, [](const auto& row) { return row.point.asked; }) -
        at_size_.begin()));
    break_even_->show_chart(report::break_even_chart(at_size_));
    show_path();
    show_trace();
    table_->select(selected() != nullptr ? std::optional<std::size_t>(selected() - rows_.data())
                                         : std::nullopt);
}

void LabResults::show_answer(const std::optional<analysis::Verdict>& verdict) {
    std::string headline =
        (rows_.empty() ? shown_.if_empty : "No point gave the right result.").toStdString();
    std::string detail;
    if (view() == View::map && !map_.cells.empty()) {
        headline = report::headline_of(map_);
        detail =
            "Each cell is one pass, without the cost of pinning. Click one to see how its data moves (keys: "
            "F6, arrows, Enter).";
    } else if (verdict && view() == View::pinning) {
        headline = verdict->on_pinning.empty()
                       ? "Tick pageable and a mode that pins, to see when pinning pays."
                       : verdict->on_pinning;
        detail = "For " + verdict->kernel + " at " + format_bytes(verdict->size) +
                 ". A line starts at the cost of pinning and releasing its arrays, and climbs by one pass at "
                 "a time.";
    } else if (verdict) {
        headline = verdict->headline;
        const std::string beside = report::against_baseline(at_size_, shown_.baseline);
        detail = beside.empty() ? verdict->on_rivals : beside;
        if (view() == View::path &&
            quantity_->currentIndex() == static_cast<int>(report::Quantity::link_bytes) &&
            std::ranges::none_of(rows_, [](const auto& row) { return row.seen.link.has_value(); }))
            detail = "The link's counters were not read for these points.";
    }
    headline_->setText(qt(printable(headline)));
    set_or_hide(detail_, qt(printable(detail)));
}

// Both are left alone while they show the same passes, so that new points do not undo a replay or a zoom.

void LabResults::show_path() {
    std::vector<analysis::LabRow> racers;
    if (const auto* row = selected())
        racers =
            race_->isChecked() ? report::racers_among(at_size_, row->point.asked.mode) : std::vector{*row};
    decltype(player_shows_) passes(racers.size());
    std::ranges::transform(racers, passes.begin(), [](const auto& row) { return row.point.traced; });
    if (std::exchange(player_shows_, passes) != passes) player_->show_path(report::race_of(racers));
    race_->setText(at_size_.size() > 3 ? "Race the selected mode and two others" : "Race the modes");
    not_traced_->setVisible(!racers.empty() && player_->picture().lanes.empty());
}

void LabResults::show_trace() {
    card_->show_row(selected());
    const auto traced = selected() != nullptr ? selected()->point.traced : nullptr;
    if (std::exchange(timeline_shows_, traced) == traced) return;
    timeline_->show_timeline(traced ? std::make_shared<analysis::Timeline>(
                                          std::shared_ptr<const trace::Trace>(traced, &traced->trace))
                                    : nullptr);
}

}  // namespace pinscope::gui
