#pragma once

#include "app/gui/common/code_view.hpp"
#include "core/analysis/line_costs.hpp"

namespace pinscope::gui {

/// The lines that a recording kept of a file, each with its number and its cost. One is marked, and stays in
/// view.
class SourceView : public CodeView {
public:
    using Costs = std::map<std::uint32_t, analysis::LineCost>;

    SourceView();

    void show_lines(const std::map<std::uint32_t, std::string>& lines, std::uint32_t marked, Costs costs);
    /// What is written beside a line: "idle 1.55 s", "held 169 ms", or nothing.
    [[nodiscard]] QString cost_at(std::uint32_t line) const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void paint_gutter();
    [[nodiscard]] QString tooltip_at(int y) const;

    QWidget* gutter_ = new QWidget(this);
    std::vector<std::uint32_t> numbers_;  ///< By block; 0 where lines are left out.
    Costs costs_;
    int marked_block_ = 0;
    int numbers_width_ = 0;
};

}  // namespace pinscope::gui
