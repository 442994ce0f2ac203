// The views that are one table each: kernels, gaps and steps.
#include "app/gui/recording/table_tab.hpp"
#include "core/report/budget_outline.hpp"
#include "core/report/recording_tables.hpp"

namespace pinscope::gui {
namespace {

template <class Row>
std::span<const Row> rows_if_known(const std::optional<std::vector<Row>>& rows) {
    return rows ? std::span(*rows) : std::span<const Row>();
}

class KernelsTab : public TableTab {
public:
    explicit KernelsTab(Explored shown) : TableTab(std::move(shown), "kernels") {
        set_line(key(),
                 "Double-click a kernel to go to its launches. A line is known only where a launch's stack "
                 "was taken.");
    }

    void show_focus(const Focus& focus) override {
        select_where(rows_if_known(figures().kernels),
                     [&](const analysis::KernelRow& it) { return it.name == focus.kernel; });
    }

protected:
    void refill() override {
        constexpr std::size_t longest_name = 300;
        table().show_table(report::kernel_table(recording(), rows_if_known(figures().kernels), longest_name));
        table().set_placeholder(figures().kernels ? "No kernel began in this time."
                                                  : "Kernels were not recorded.");
    }

    void pick(std::size_t row, bool is_opened) override {
        emit picked(focus_on_kernel(explored(), figures().kernels->at(row)), is_opened);
    }
};

class GapsTab : public TableTab {
public:
    explicit GapsTab(Explored shown) : TableTab(std::move(shown), "gaps") {}

    void show_focus(const Focus& focus) override {
        const trace::Code& code = explored().trace().code;
        const auto function_in = [&](trace::Id<trace::Frame> frame) {
            return frame && code.frames[frame].is_python() ? code.frames[frame].function : "";
        };
        const auto stack = focus.item && focus.site ? focus.stacks.begin()->first : trace::Id<trace::Stack>{};
        select_where(rows_if_known(figures().gaps), [&](const analysis::GapRow& it) {
            if (focus.gap)
                return it.site == focus.gap->site && it.range == focus.gap->range &&
                       function_in(it.inside) == function_in(focus.gap->inside);
            return focus.site && it.site == focus.site && (!stack || it.by_stack.contains(stack));
        });
    }

protected:
    void refill() override {
        table().show_table(report::gap_table(recording(), rows_if_known(figures().gaps)),
                           keywords_in(rows_if_known(figures().gaps)));
        table().set_placeholder(
            figures().gaps
                ? "The GPU was never idle for long in this time."
                : "This file does not show what the host did while the GPU was idle. A new recording by "
                  "`pinscope record`, without --light, does.");
        set_line(key(), (figures().range ? "This is what the host did while the GPU was idle."
                                         : qt(report::gap_table_key(recording()))) +
                            " A click goes to the longest.");
    }

    void pick(std::size_t row, bool /*is_opened*/) override {
        emit picked(focus_on_gap(explored(), figures().gaps->at(row)), true);
    }
};

class StepsTab : public TableTab {
public:
    explicit StepsTab(Explored shown) : TableTab(std::move(shown), "steps") {
        const auto& steps = recording().steps;
        table().show_rows(report::step_columns(), steps ? steps->all.size() : 0,
                          [this](std::size_t step) { return report::step_cells(recording(), step); });
        table().set_placeholder("Nothing repeats in this recording.");
        if (steps) set_line(key(), qt(report::describe_steps(recording())));
    }

    [[nodiscard]] bool follows_the_range() const override { return false; }
    /// A search is for what happens within steps.
    void filter(const QString& /*text*/) override {}

protected:
    void refill() override {
        if (recording().steps)
            select_where(recording().steps->all,
                         [&](const analysis::Step& it) { return it.span == figures().range; });
    }

    void pick(std::size_t row, bool /*is_opened*/) override { emit step_picked(row); }
};

}  // namespace

RecordingTab* kernels_tab(Explored explored) {
    return new KernelsTab(std::move(explored));
}

RecordingTab* gaps_tab(Explored explored) {
    return new GapsTab(std::move(explored));
}

RecordingTab* steps_tab(Explored explored) {
    return new StepsTab(std::move(explored));
}

}  // namespace pinscope::gui
