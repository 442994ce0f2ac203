#pragma once

#include <QVBoxLayout>

#include "app/gui/common/outline_view.hpp"
#include "app/gui/common/page.hpp"
#include "core/report/outlines.hpp"

namespace pinscope::gui {

class ComparisonPage : public Page {
public:
    explicit ComparisonPage(std::shared_ptr<const analysis::Comparison> comparison)
        : comparison_(std::move(comparison)) {
        auto* view = new OutlineView("comparison");
        view->show_outline(report::outline_of(*comparison_));
        (new QVBoxLayout(this))->addWidget(view);
    }

    [[nodiscard]] Renderer renderer() const override {
        return [comparison = comparison_](const report::Format& format) {
            return format.render_comparison(*comparison);
        };
    }

private:
    std::shared_ptr<const analysis::Comparison> comparison_;
};

}  // namespace pinscope::gui
