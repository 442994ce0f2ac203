#include "app/gui/lab/point_card.hpp"

#include <fmt/core.h>

#include <QVBoxLayout>

#include "app/gui/common/style.hpp"
#include "core/base/text.hpp"
#include "core/report/lab_pictures.hpp"

namespace pinscope::gui {
namespace {

std::string facts_of(const analysis::LabRow& row) {
    const auto& point = row.point;
    std::vector<std::string> lines;
    const auto access = analysis::time_per_access(point);
    lines.push_back(fmt::format("A pass takes {}: {}", format_duration(point.pass.median),
                                access ? format_nanoseconds(*access) + " for each access"
                                       : format_number(row.gb_per_s()) + " GB/s effective"));
    if (!point.turns.empty())
        lines.push_back(fmt::format("That is of the fastest {} of {} turns; the median of all was {}",
                                    point.pass.samples, point.turns.size(),
                                    format_duration(point.usual_time())));
    lines.push_back(
        fmt::format("Spread {:.1f}%{}", 100 * point.spread(), point.pass.settled ? "" : ", still noisy"));
    lines.push_back(fmt::format("Allocate {}, free {}", format_duration(point.phases.allocate),
                                format_duration(point.phases.free)));
    lines.push_back(row.seen.link
                        ? fmt::format("On the link: {} up, {} down", format_bytes(row.seen.link->to_device),
                                      format_bytes(row.seen.link->to_host))
                        : "Bytes on the link were not measured");
    lines.emplace_back(row.check_label());
    return join(lines, "\n");
}

}  // namespace

PointCard::PointCard()
    : title_(caption_label({})),
      observed_(plain_label("observed")),
      facts_(plain_label("facts")),
      warning_(notice_label("point-warning")) {
    title_->setObjectName("point");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 4, 8, 4);
    for (QLabel* label : {title_, observed_, warning_, facts_}) layout->addWidget(label);
}

void PointCard::show_row(const analysis::LabRow* row) {
    for (QLabel* label : {title_, observed_, warning_, facts_}) set_or_hide(label, {});
    if (row == nullptr) return;
    const auto& point = row->point;
    set_or_hide(title_, qt(point.asked.label()));
    set_or_hide(observed_, qt(report::what_was_seen(*row)));
    set_or_hide(facts_, qt(facts_of(*row)));
    std::vector<std::string> warnings;
    if (point.wrong_result) warnings.push_back("Wrong result: " + *point.wrong_result + ".");
    if (row->disagreement) warnings.push_back("Not as asked: " + *row->disagreement + ".");
    set_or_hide(warning_, qt(join(warnings, "\n")));
}

}  // namespace pinscope::gui
