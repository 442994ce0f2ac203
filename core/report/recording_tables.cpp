#include "core/report/recording_tables.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/report/outlines.hpp"

namespace pinscope::report {
namespace {

constexpr auto to_left = Table::Align::left;

std::string direction_label(trace::Direction direction) {
    constexpr std::array labels{"upload", "download", "on the GPU", "GPU to GPU", "on the host", "-"};
    return labels.at(static_cast<std::size_t>(direction));
}

std::string time_cell(Nanos time) {
    return time == Nanos::zero() ? "0" : format_duration(time);
}

std::string rate_cell(std::optional<Bytes> bytes, Nanos time) {
    const auto rate = bytes ? gb_per_s(*bytes, time) : std::nullopt;
    return rate ? format_number(*rate) : "-";
}

}  // namespace

Table transfer_table(const analysis::Totals& totals) {
    Table table{
        .columns = {
            {"direction", to_left}, {"host memory", to_left}, {"count"}, {"bytes"}, {"GPU time"}, {"GB/s"}}};
    for (const auto& row : totals.transfers()) {
        const bool is_mapped = row.host_kind == trace::HostKind::mapped;
        const std::string unknown = is_mapped ? "not measured" : "unknown";
        table.rows.push_back({is_mapped ? "by kernels" : direction_label(row.direction),
                              std::string(trace::name(row.host_kind)), std::to_string(row.count),
                              row.bytes ? format_bytes(*row.bytes) + (is_mapped ? " measured" : "") : unknown,
                              row.is_timed ? time_cell(row.duration) : "-",
                              row.is_timed ? rate_cell(row.bytes, row.duration) : "-"});
    }
    return table;
}

Table site_table(const analysis::RecordingAnalysis& recording, std::span<const analysis::SiteRow> rows) {
    Table table{.columns = {{"line", to_left},
                            {"direction", to_left},
                            {"memory", to_left},
                            {"count"},
                            {"bytes"},
                            {"GB/s"},
                            {"held"},
                            {"waiting"},
                            {"staging"},
                            {"transfer"},
                            {"buffer from", to_left}}};
    for (const auto& row : rows) {
        const auto part = [&](Nanos analysis::TimeSplit::* time) {
            return row.held && recording.trace().times_copies ? time_cell(*row.held.*time) : "-";
        };
        table.rows.push_back({recording.label(row.site) + (row.is_inferred ? " (inferred)" : ""),
                              row.route ? "by kernels" : direction_label(row.direction), row.memory_label(),
                              std::to_string(row.count), row.bytes ? format_bytes(*row.bytes) : "-",
                              recording.trace().times_copies ? rate_cell(row.bytes, row.device_time) : "-",
                              row.held ? time_cell(row.held->total()) : "-",
                              part(&analysis::TimeSplit::waiting), part(&analysis::TimeSplit::staging),
                              part(&analysis::TimeSplit::transfer),
                              row.buffer_site ? recording.label(row.buffer_site) : ""});
    }
    return table;
}

Table finding_table(const analysis::RecordingAnalysis& recording) {
    Table table{.columns = {{"finding", to_left}, {"line", to_left}, {"saves"}}};
    for (const auto& finding : recording.findings.found)
        table.rows.push_back({finding.id, recording.label(finding.site), saving_of(finding)});
    return table;
}

Table ledger_table(const analysis::RecordingAnalysis& recording) {
    Table table{.columns = {{"line", to_left},
                            {"flavour", to_left},
                            {"blocks"},
                            {"in all"},
                            {"at most"},
                            {"seen used"},
                            {"pinning took"}}};
    for (const auto& row : recording.ledger.rows) {
        table.rows.push_back({recording.label(row.site), std::string(trace::name(row.flavour)),
                              std::to_string(row.blocks.size()), format_bytes(row.bytes),
                              format_bytes(row.peak), format_bytes(row.used), time_cell(row.pinning_time)});
    }
    return table;
}

Table process_table(const analysis::RecordingAnalysis& recording) {
    Table table{.columns = {{"rank"},
                            {"pid"},
                            {"host", to_left},
                            {"kernels"},
                            {"copies"},
                            {"pageable"},
                            {"pinned"},
                            {"GPU time"},
                            {"", to_left}}};
    for (const auto& [process, totals] : recording.processes) {
        std::uint64_t copies = 0;
        Nanos time{};
        std::map<trace::HostKind, Bytes> bytes;
        for (const auto& row : totals.transfers()) {
            if (row.host_kind == trace::HostKind::mapped) continue;
            copies += row.count;
            time += row.duration;
            bytes[row.host_kind] += row.bytes.value_or(0_B);
        }
        table.rows.push_back({process.rank ? std::to_string(*process.rank) : "-", std::to_string(process.pid),
                              process.host, recording.kernels ? std::to_string(totals.kernel_count()) : "-",
                              std::to_string(copies), format_bytes(bytes[trace::HostKind::pageable]),
                              format_bytes(bytes[trace::HostKind::pinned]),
                              recording.trace().times_copies ? time_cell(time) : "-",
                              process.is_complete() ? "" : "incomplete"});
    }
    return table;
}

Table gap_table(const analysis::RecordingAnalysis& recording) {
    Table table{.columns = {{"line", to_left}, {"inside", to_left}, {"gaps"}, {"idle"}, {"longest"}}};
    if (!recording.gaps) return table;
    Nanos all{};
    for (const auto& row : *recording.gaps) all += row.idle;
    Nanos rest = all;
    for (const auto& row : *recording.gaps) {
        if (row.idle < std::max<Nanos>(all / 50, std::chrono::milliseconds(1))) break;
        const auto* inside = recording.trace().code.frames.find(row.inside);
        const std::string file =
            inside != nullptr && inside->is_python() ? fmt::format(" in {}", base_name(inside->file)) : "";
        table.rows.push_back({row.site ? recording.label(row.site) : "(not known)",
                              inside != nullptr ? fmt::format("{:.50}{}", inside->function, file)
                                                : fmt::format("{:.70}", recording.trace().text(row.range)),
                              std::to_string(row.count), time_cell(row.idle), time_cell(row.longest)});
        rest -= row.idle;
    }
    if (!table.rows.empty() && rest > Nanos::zero())
        table.rows.push_back({"(all else)", "", "", time_cell(rest), ""});
    return table;
}

Table failure_table(const analysis::RecordingAnalysis& recording) {
    Table table{.columns = {{"line", to_left}, {"call", to_left}, {"error", to_left}, {"count"}}};
    for (const auto& row : recording.failures)
        table.rows.push_back({recording.label(row.site), row.call, row.error, std::to_string(row.count)});
    return table;
}

}  // namespace pinscope::report
