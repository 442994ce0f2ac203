#include "app/gui/lab/lab_results.hpp"

#include <QTabWidget>

#include "app/gui/common/style.hpp"
#include "app/gui/common/table_view.hpp"
#include "app/gui/common/timeline_view.hpp"
#include "app/gui/lab/point_card.hpp"
#include "app/gui/lab/split_plot.hpp"
#include "app/gui/lab/sweep_plot.hpp"
#include "core/report/lab_table.hpp"

namespace pinscope::gui {
LabResults::LabResults()
    : headline_(headline_label("headline")),
      detail_(plain_label("detail")),
      sweeps_{new SweepPlot(SweepPlot::Quantity::bandwidth), new SweepPlot(SweepPlot::Quantity::time),
              new SweepPlot(SweepPlot::Quantity::link_bytes)},
      link_caption_(plain_label("link-caption")),
      table_(new TableView("points")),
      split_caption_(caption_label({})),
      with_allocation_(new QCheckBox("with &allocate and free")),
      split_(new SplitPlot),
      card_(new PointCard),
      timeline_(new TimelineView) {
    auto* tabs = new QTabWidget;
    tabs->setObjectName("views");
    tabs->addTab(sweeps_[0], "Bandwidth");
    tabs->addTab(sweeps_[1], "Time");
    tabs->addTab(stacked({sweeps_[2], link_caption_}, sweeps_[2]), "PCIe bytes");
    tabs->addTab(stacked({table_, plain_label("key", qt(report::lab_table_key))}, table_), "Table");
    tabs->setCornerWidget(new QLabel("Click a point, or use the arrow keys "));

    with_allocation_->setObjectName("with-allocation");
    with_allocation_->setChecked(true);
    split_caption_->setWordWrap(false);
    auto* middle = new QGridLayout;
    middle->setVerticalSpacing(2);
    middle->addWidget(split_caption_, 0, 0);
    middle->addWidget(with_allocation_, 0, 1, Qt::AlignRight);
    middle->addWidget(split_, 1, 0, 1, 2);
    middle->addWidget(card_, 0, 2, 2, 1);
    middle->setRowStretch(1, 1);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(4);
    layout->addWidget(headline_);
    layout->addWidget(detail_);
    layout->addWidget(tabs, 7);
    layout->addLayout(middle, 4);
    layout->addWidget(caption_label("The traced pass of that point (scroll to zoom, drag to pan)"));
    layout->addWidget(timeline_, 3);

    for (SweepPlot* sweep : sweeps_) connect(sweep, &SweepPlot::picked, this, &LabResults::pick);
    connect(split_, &SplitPlot::picked, this, &LabResults::pick);
    connect(with_allocation_, &QCheckBox::toggled, this, &LabResults::refresh);
    connect(table_, &TableView::picked, this, [this](std::size_t row) { pick(rows_.at(row).point.asked); });
}

void LabResults::show_rows(std::vector<analysis::LabRow> rows, const std::optional<lab::Link>& link,
                           const QString& if_empty) {
    rows_ = std::move(rows);
    std::ranges::stable_sort(
        rows_, {}, [](const auto& row) { return std::pair(row.point.asked.size, row.point.asked.mode); });
    link_ = link;
    if_empty_ = if_empty;
    if (picked_ && !rows_.empty()) picked_->kernel = rows_.front().point.asked.kernel;
    table_->show_table(report::lab_table(rows_));
    const bool has_link =
        std::ranges::any_of(rows_, [](const auto& row) { return row.seen.link.has_value(); });
    link_caption_->setText(
        has_link || rows_.empty()
            ? "Both directions, counted by the GPU in the traced pass, with protocol overhead."
            : "The link's counters were not read for these points.");
    refresh();
}

void LabResults::pick(const lab::Case& point) {
    picked_ = point;
    refresh();
}

void LabResults::refresh() {
    auto selected = std::ranges::find(rows_, picked_, [](const auto& row) { return row.point.asked; });
    const auto size = selected != rows_.end() ? std::optional(selected->point.asked.size) : std::nullopt;
    const auto verdict =
        rows_.empty() ? std::nullopt : analysis::judge(rows_, rows_.front().point.asked.kernel, size);
    if (selected == rows_.end()) {
        selected = std::ranges::find_if(rows_, [&](const auto& row) {
            return !verdict ||
                   (row.point.asked.size == verdict->size && row.point.asked.mode_label() == verdict->winner);
        });
    }
    if (verdict) {
        headline_->setText(qt(verdict->headline));
    } else {
        headline_->setText(rows_.empty() ? if_empty_ : "No point gave the right result.");
    }
    set_or_hide(detail_, verdict ? qt(verdict->detail) : QString());
    show_selected(selected != rows_.end() ? &*selected : nullptr);
}

void LabResults::show_selected(const analysis::LabRow* selected) {
    for (SweepPlot* sweep : sweeps_) sweep->show_rows(rows_, selected, link_);
    card_->show_row(selected);

    const lab::Point* point = selected != nullptr ? &selected->point : nullptr;
    std::vector<const lab::Point*> at_size;
    for (const auto& row : rows_) {
        if (point != nullptr && row.point.asked.size == point->asked.size) at_size.push_back(&row.point);
    }
    split_->show_points(at_size, point, with_allocation_->isChecked());
    split_caption_->setText("Where the time goes" +
                            (point != nullptr ? " at " + qt(format_bytes(point->asked.size)) : ""));

    // Left alone while it shows the same pass, so that new points do not undo the user's zoom.
    const auto traced = point != nullptr ? point->traced : nullptr;
    if (std::exchange(timeline_shows_, traced) != traced) {
        timeline_->show_timeline(traced ? std::make_shared<analysis::Timeline>(
                                              std::shared_ptr<const trace::Trace>(traced, &traced->trace),
                                              analysis::Timeline::Rows::by_role)
                                        : nullptr);
    }
    table_->select(selected != nullptr ? std::optional<std::size_t>(selected - rows_.data()) : std::nullopt);
}

}  // namespace pinscope::gui
