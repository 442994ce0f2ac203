// The views that are a part of the report: the charts, and the totals with the notes.
#include <QVBoxLayout>

#include "app/gui/common/outline_view.hpp"
#include "app/gui/recording/recording_tab.hpp"
#include "core/report/budget_outline.hpp"
#include "core/report/charts.hpp"
#include "core/report/outlines.hpp"
#include "core/report/recording_tables.hpp"

namespace pinscope::gui {
namespace {

class OutlineTab : public RecordingTab {
public:
    OutlineTab(Explored shown, const char* name)
        : RecordingTab(std::move(shown)), view_(new OutlineView(name)) {
        auto* layout = new QVBoxLayout(this);
        layout->setContentsMargins(0, 0, 0, 0);
        layout->addWidget(view_);
        setFocusProxy(view_);
    }

protected:
    void show_outline(const report::Outline& outline) { view_->show_outline(outline); }

private:
    OutlineView* view_;
};

class ChartsTab : public OutlineTab {
public:
    explicit ChartsTab(Explored shown) : OutlineTab(std::move(shown), "charts") {
        report::Outline outline;
        report::add_charts(outline, recording());
        if (outline.blocks.empty())
            outline.say("No copy of a known size crossed the link, and no memory was seen to be locked.");
        outline.table("Locked RAM, by line", report::ledger_table(recording()));
        show_outline(outline);
    }

    [[nodiscard]] bool follows_the_range() const override { return false; }
};

class TotalsTab : public OutlineTab {
public:
    explicit TotalsTab(Explored shown) : OutlineTab(std::move(shown), "notes") {}

protected:
    void refill() override {
        report::Outline outline;
        const auto& range = figures().range;
        outline.heading("Transfers in " + (range ? report::name_of(recording(), *range) : "the whole run"));
        outline.table("", report::transfer_table(figures().totals));
        if (figures().totals.transfers().empty()) outline.say("None.");
        outline.table("Failed calls, in the whole run", report::failure_table(recording()));
        if (recording().processes.size() > 1)
            outline.table("By process, in the whole run", report::process_table(recording()));
        report::add_remarks(outline, recording(),
                            {.all = recording().findings.notes.size() < most_notes_apart});
        show_outline(outline);
    }

private:
    /// More are grouped by their kind.
    static constexpr std::size_t most_notes_apart = 50;
};

}  // namespace

RecordingTab* charts_tab(Explored explored) {
    return new ChartsTab(std::move(explored));
}

RecordingTab* totals_tab(Explored explored) {
    return new TotalsTab(std::move(explored));
}

}  // namespace pinscope::gui
