#include "core/report/recording_tables.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace pinscope::report {
namespace {

constexpr auto to_left = Table::Align::left;

std::string direction_label(trace::Direction direction) {
    constexpr std::array labels{"upload", "download", "on the GPU", "GPU to GPU", "on the host", "-"};
    return labels.at(static_cast<std::size_t>(direction));
}

std::string rate_cell(std::optional<Bytes> bytes, Nanos time) {
    const auto rate = bytes ? gb_per_s(*bytes, time) : std::nullopt;
    return rate ? format_number(*rate) : "-";
}

/// "line 12" if it is in the other's file, which keeps a row within a window.
std::string line_beside(const analysis::RecordingAnalysis& recording, trace::Id<trace::Site> site,
                        trace::Id<trace::Site> other) {
    const auto& sites = recording.trace().code.sites;
    return other && sites[site].has_line() && sites[site].file == sites[other].file
               ? fmt::format("line {}", sites[site].line)
               : recording.label(site);
}

}  // namespace

Table transfer_table(const analysis::Totals& totals) {
    Table table{.columns = {{"direction", to_left},
                            {"host memory", to_left},
                            {"count"},
                            {"bytes"},
                            {"GPU time"},
                            {"GB/s in that time"}}};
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
    const bool is_timed = recording.trace().times_copies;
    Table table{.columns = {{"line", to_left},
                            {"direction", to_left},
                            {"memory", to_left},
                            {"count"},
                            {"bytes"},
                            {"GB/s"},
                            {"held"},
                            {"waiting"},
                            {"staging"}}};
    for (const auto& row : rows) {
        const auto part = [&](Nanos analysis::TimeSplit::* time) {
            return row.held && is_timed ? time_cell(*row.held.*time) : "-";
        };
        const bool is_from_elsewhere = row.buffer_site && row.buffer_site != row.site;
        table.rows.push_back(
            {recording.label(row.site) + (row.is_inferred ? " (inferred)" : ""),
             row.route ? "by kernels" : direction_label(row.direction),
             row.memory_label() +
                 (is_from_elsewhere ? ", from " + line_beside(recording, row.buffer_site, row.site) : ""),
             std::to_string(row.count), row.bytes ? format_bytes(*row.bytes) : "-",
             is_timed ? rate_cell(row.bytes, row.own_time) : "-",
             row.held ? time_cell(row.held->total()) : "-", part(&analysis::TimeSplit::waiting),
             part(&analysis::TimeSplit::staging)});
    }
    return table;
}

Table kernel_table(const analysis::RecordingAnalysis& recording, std::span<const analysis::KernelRow> rows,
                   std::size_t most_letters) {
    Table table{.columns = {{"kernel", to_left},
                            {"line", to_left},
                            {"launches"},
                            {"time"},
                            {"share"},
                            {"mean"},
                            {"longest"}}};
    Nanos all{1};
    for (const auto& row : rows) all += row.time;
    for (const auto& row : rows) {
        const auto usual = std::ranges::max_element(row.sites, {}, [](const auto& it) { return it.second; });
        const std::string more = row.sites.size() > 1 ? fmt::format(" +{}", row.sites.size() - 1) : "";
        table.rows.push_back(
            {shortened(row.name, most_letters),
             usual != row.sites.end() ? recording.label(usual->first) + more : "", std::to_string(row.count),
             time_cell(row.time), fmt::format("{:.1f}%", 100 * as_double(row.time) / as_double(all)),
             time_cell(row.time / static_cast<std::int64_t>(row.count)), time_cell(row.longest)});
    }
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
        table.rows.push_back({process.rank ? std::to_string(*process.rank) : "-",
                              process.pid != 0 ? std::to_string(process.pid) : "-", process.host,
                              recording.kernels ? std::to_string(totals.kernel_count()) : "-",
                              std::to_string(copies), format_bytes(bytes[trace::HostKind::pageable]),
                              format_bytes(bytes[trace::HostKind::pinned]),
                              recording.trace().times_copies ? time_cell(time) : "-",
                              process.is_complete() ? "" : "incomplete"});
    }
    return table;
}

Table gap_table(const analysis::RecordingAnalysis& recording, std::span<const analysis::GapRow> rows) {
    const trace::Code& code = recording.trace().code;
    Table table{.columns = {{"line", to_left}, {"inside", to_left}, {"gaps"}, {"idle"}, {"most in one"}}};
    for (const auto& row : rows) {
        const auto* frame = code.frames.find(row.inside);
        std::string inside = frame != nullptr ? shortened(frame->function, 50)
                                              : shortened(recording.trace().text(row.range), 70);
        if (frame != nullptr && frame->is_python()) inside += fmt::format(" in {}", base_name(frame->file));
        table.rows.push_back({row.site ? recording.label(row.site) : "(not known)", inside,
                              std::to_string(row.gaps.size()), time_cell(row.idle), time_cell(row.longest)});
    }
    return table;
}

Table main_gap_table(const analysis::RecordingAnalysis& recording) {
    const auto rows = recording.gaps ? std::span(*recording.gaps) : std::span<const analysis::GapRow>();
    Nanos rest{};
    for (const auto& row : rows) rest += row.idle;
    const Nanos least = std::max<Nanos>(rest / 50, std::chrono::milliseconds(1));
    const std::span main(rows.begin(),
                         std::ranges::find_if(rows, [&](const auto& it) { return it.idle < least; }));
    for (const auto& row : main) rest -= row.idle;
    Table table = gap_table(recording, main);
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
