#include "app/gui/common/page.hpp"

#include "core/report/outlines.hpp"

namespace pinscope::gui {

Page::Report Page::report_of(analysis::Analysis analysed, const QString& scope) {
    const auto kept = std::make_shared<const analysis::Analysis>(std::move(analysed));
    return {scope, report::outline_of(*kept),
            [kept](const report::Format& format) { return format.render(*kept); }};
}

Page::Reports Page::reports() const {
    const Results analysed = results();
    return analysed ? [analysed] { return std::vector{report_of(analysed())}; } : Reports();
}

}  // namespace pinscope::gui
