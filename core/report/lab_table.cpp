#include "core/report/lab_table.hpp"

#include <fmt/core.h>

namespace pinscope::report {

Table lab_table(std::span<const analysis::LabRow> rows) {
    constexpr auto left = Table::Align::left;
    Table table{.columns = {{"size"},
                            {"mode", left},
                            {"observed", left},
                            {"GB/s"},
                            {"pass"},
                            {"spread"},
                            {"allocate"},
                            {"upload"},
                            {"kernel"},
                            {"download"},
                            {"free"},
                            {"link up"},
                            {"link down"},
                            {"result", left}}};
    if (const auto* access = analysis::access_in(rows))
        table.columns[3].title = fmt::format("a {}", access->name);
    const auto time = [](Nanos phase) { return phase == Nanos::zero() ? "0" : format_duration(phase); };
    for (const auto& row : rows) {
        const auto& point = row.point;
        const auto& link = row.seen.link;
        const auto access = analysis::time_per_access(point);
        const char* if_not_wrong = point.verified() ? "ok" : "no output";
        table.rows.push_back(
            {format_bytes(point.asked.size), point.asked.mode_label(),
             row.observed_label() + (row.disagreement ? " (!)" : ""),
             access ? format_nanoseconds(*access) : format_number(row.gb_per_s()),
             format_duration(point.pass.median),
             fmt::format("{}{:.1f}%", point.pass.settled ? "" : "*", 100 * point.spread()),
             time(point.phases.allocate), time(point.phases.upload), time(point.phases.kernel),
             time(point.phases.download), time(point.phases.free), link ? format_bytes(link->to_device) : "-",
             link ? format_bytes(link->to_host) : "-", point.wrong_result ? "WRONG" : if_not_wrong});
    }
    return table;
}

}  // namespace pinscope::report
