#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/report/report.hpp"

namespace pinscope::report {
namespace {

std::string kind_cell(std::optional<trace::HostKind> kind) {
    return kind ? std::string(trace::name(*kind)) : "";
}

std::string lab_line(const analysis::LabAnalysis& lab, const analysis::LabRow& row) {
    const auto& point = row.point;
    const auto& asked = point.asked;
    const auto& link = row.seen.link;
    const auto ns = [](Nanos time) { return std::to_string(time.count()); };
    return join({csv_text(asked.kernel),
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
                 csv_text(lab.start.machine.gpu),
                 csv_text(lab.start.date),
                 lab.start.bundled ? "true" : "false"},
                ",");
}

std::string site_lines(const analysis::RecordingAnalysis& recording) {
    const auto& trace = recording.trace();
    std::string text =
        "file,line,direction,host_kind,flavour,count,bytes,duration_ns,held_ns,waiting_ns,staging_ns,"
        "transfer_ns,"
        "allocation_file,allocation_line,findings,source\n";
    std::map<trace::Id<trace::Site>, std::vector<std::string>> ids;
    for (const auto& finding : recording.findings.found) ids[finding.site].push_back(finding.id);
    for (const auto& row : recording.sites) {
        const auto part = [&](Nanos analysis::TimeSplit::* time) {
            return row.held && trace.times_copies ? csv_time(*row.held.*time) : "";
        };
        text += join({csv_site(trace, row.site), std::string(trace::name(row.direction)),
                      std::string(trace::name(row.host_kind)),
                      row.host_kind == trace::HostKind::none ? "" : std::string(trace::name(row.flavour)),
                      std::to_string(row.count), row.bytes ? std::to_string(row.bytes->count) : "",
                      trace.times_copies ? csv_time(row.device_time) : "",
                      row.held ? csv_time(row.held->total()) : "", part(&analysis::TimeSplit::waiting),
                      part(&analysis::TimeSplit::staging), part(&analysis::TimeSplit::transfer),
                      csv_site(trace, row.buffer_site), join(ids[row.site], " "),
                      csv_text(row.site ? trim(trace.code.source_at(trace.code.sites[row.site])) : "")},
                     ",") +
                '\n';
    }
    return text;
}

}  // namespace

std::string csv_text(std::string_view text) {
    std::string cell = printable(text);
    if (const auto start = trim(cell); !start.empty() && contains("=+-@", start.substr(0, 1)))
        cell.insert(0, 1, '\'');
    if (cell.find_first_of(",\";") == std::string::npos) return cell;
    std::string quoted = "\"";
    for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

std::string csv_site(const trace::Trace& trace, trace::Id<trace::Site> site) {
    const auto* row = trace.code.sites.find(site);
    return row != nullptr && row->has_line() ? csv_text(row->file) + ',' + std::to_string(row->line) : ",";
}

std::string csv_time(std::optional<Nanos> time) {
    return time ? std::to_string(time->count()) : "";
}

std::string as_csv(const analysis::Analysis& analysis) {
    if (analysis.recording && !analysis.labs.empty())
        throw InputError("a CSV file holds one table: export the lab run and the trace apart");
    if (analysis.recording) return site_lines(*analysis.recording);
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
