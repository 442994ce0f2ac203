#include <fmt/core.h>

#include "core/base/text.hpp"
#include "core/report/report.hpp"

namespace pinscope::report {
namespace {

/// A spreadsheet runs a cell that starts like a formula, so such text gets a leading apostrophe.
std::string text_cell(std::string_view text) {
    std::string cell = printable(text);
    if (const auto start = trim(cell); !start.empty() && contains("=+-@", start.substr(0, 1)))
        cell.insert(0, 1, '\'');
    if (cell.find_first_of(",\";") == std::string::npos) return cell;
    std::string quoted = "\"";
    for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

std::string kind_cell(std::optional<trace::HostKind> kind) {
    return kind ? std::string(trace::name(*kind)) : "";
}

std::string lab_line(const analysis::LabAnalysis& lab, const analysis::LabRow& row) {
    const auto& point = row.point;
    const auto& asked = point.asked;
    const auto& link = row.seen.link;
    const auto ns = [](Nanos time) { return std::to_string(time.count()); };
    return join({text_cell(asked.kernel),
                 std::string(lab::name(asked.mode)),
                 std::to_string(asked.size.count),
                 fmt::format("{:.6g}", row.gb_per_s()),
                 kind_cell(row.seen.overall),
                 point.verified() ? "true" : "false",
                 asked.download_mode ? std::string(lab::name(*asked.download_mode)) : "",
                 asked.download_mode ? kind_cell(row.seen.download) : "",
                 ns(point.pass.median),
                 ns(point.pass.low),
                 ns(point.pass.high),
                 std::to_string(point.pass.samples),
                 ns(point.phases.allocate),
                 ns(point.phases.upload),
                 ns(point.phases.kernel),
                 ns(point.phases.download),
                 ns(point.phases.free),
                 link ? std::to_string(link->to_device.count) : "",
                 link ? std::to_string(link->to_host.count) : "",
                 text_cell(lab.start.machine.gpu),
                 text_cell(lab.start.date),
                 lab.start.bundled ? "true" : "false"},
                ",");
}

}  // namespace

std::string as_csv(const analysis::Analysis& analysis) {
    std::string text =
        "kernel,mode,bytes,gb_per_s,observed,verified,download_mode,download_observed,median_ns,low_ns,high_"
        "ns,"
        "samples,allocate_ns,upload_ns,kernel_ns,download_ns,free_ns,link_to_device_bytes,link_to_host_bytes,"
        "gpu,date,bundled\n";
    for (const auto& lab : analysis.labs) {
        for (const auto& row : lab.rows) text += lab_line(lab, row) + '\n';
    }
    return text;
}

}  // namespace pinscope::report
