#include <fmt/format.h>

#include "core/report/json_values.hpp"
#include "core/report/outlines.hpp"
#include "core/report/report.hpp"

namespace pinscope::report {
namespace {

using analysis::Comparison;
using analysis::FindingChange;

std::string time_or_dash(std::optional<Nanos> time) {
    if (!time) return "-";
    return *time < Nanos::zero() ? "-" + format_duration(-*time) : format_duration(*time);
}

std::string_view name_of(FindingChange::Status status) {
    return std::array{"fixed", "new", "remains", "unknown"}.at(static_cast<std::size_t>(status));
}

Table finding_changes(const Comparison& comparison) {
    constexpr auto left = Table::Align::left;
    Table table{.columns = {{"status", left},
                            {"finding", left},
                            {"line before", left},
                            {"line after", left},
                            {"predicted"},
                            {"realised"}}};
    for (const auto& change : comparison.findings) {
        table.rows.push_back({std::string(name_of(change.status)), change.id(),
                              change.before ? comparison.before.recording->label(change.before->site) : "",
                              change.site_after ? comparison.after.recording->label(change.site_after) : "",
                              saving_of(change.before ? *change.before : *change.after),
                              time_or_dash(change.realised)});
    }
    return table;
}

Table budget_changes(const Comparison& comparison) {
    Table table{.columns = {{"part", Table::Align::left}, {"before"}, {"after"}}};
    if (!comparison.time || !comparison.before.recording->budget || !comparison.after.recording->budget)
        return table;
    const auto cell = [&](const analysis::Analysis& side, analysis::Part part) {
        const Nanos time = side.recording->budget->parts[part] /
                           (comparison.time->is_by_step ? side.recording->steady_step_count() : 1);
        return time > Nanos::zero() ? format_duration(time) : "0";
    };
    for (const auto part : analysis::all_parts)
        table.rows.push_back(
            {std::string(analysis::name(part)), cell(comparison.before, part), cell(comparison.after, part)});
    return table;
}

Json time_verdict_json(const Comparison& comparison) {
    if (!comparison.time) return nullptr;
    if (comparison.time->is_level()) return "level";
    return comparison.time->after < comparison.time->before ? "faster" : "slower";
}

Json steps_change_json(const Comparison& comparison) {
    if (!comparison.time || !comparison.time->is_by_step) return nullptr;
    const auto side = [](const analysis::Analysis& it) {
        const analysis::Steps& steps = *it.recording->steps;
        return Json{{"count", steps.all.size()}, {"median_ns", steps.median()}, {"mean_ns", steps.mean()}};
    };
    return {{"before", side(comparison.before)},
            {"after", side(comparison.after)},
            {"noise_ns", comparison.time->noise}};
}

Table line_changes(const Comparison& comparison) {
    constexpr auto left = Table::Align::left;
    Table table{.columns = {{"line before", left},
                            {"line after", left},
                            {"copies before"},
                            {"copies after"},
                            {"bytes before"},
                            {"bytes after"},
                            {"held before"},
                            {"held after"}}};
    for (const auto& [before, after] : comparison.lines) {
        table.rows.push_back({before.copies > 0 ? comparison.before.recording->label(before.site) : "",
                              after.copies > 0 ? comparison.after.recording->label(after.site) : "",
                              std::to_string(before.copies), std::to_string(after.copies),
                              format_bytes(before.bytes), format_bytes(after.bytes),
                              format_duration(before.held), format_duration(after.held)});
    }
    return table;
}

Table point_changes(const Comparison& comparison) {
    constexpr auto left = Table::Align::left;
    Table table{.columns = {{"kernel", left},
                            {"mode", left},
                            {"size"},
                            {"GB/s before"},
                            {"GB/s after"},
                            {"after / before"},
                            {"", left}}};
    for (const auto& point : comparison.points) {
        table.rows.push_back({point.asked.kernel, point.asked.mode_label(), format_bytes(point.asked.size),
                              format_number(point.gb_per_s_before), format_number(point.gb_per_s_after),
                              fmt::format("{:.3f}", point.gb_per_s_after / point.gb_per_s_before),
                              point.verdict});
    }
    return table;
}

Chart point_chart(const Comparison& comparison) {
    Chart chart{.title = "Speed after, over speed before",
                .x = {"size of each array", Chart::Unit::bytes, true},
                .y = {"after / before"}};
    std::map<trace::HostKind, std::vector<Chart::Point>> by_kind;
    for (const auto& point : comparison.points) {
        by_kind[lab::info(point.asked.mode).expected].push_back(
            {point.asked.size.as_double(), point.gb_per_s_after / point.gb_per_s_before});
    }
    for (auto& [kind, points] : by_kind) {
        chart.series.push_back({.name = fmt::format("{} modes", trace::name(kind)),
                                .kind = kind,
                                .look = Chart::Look::dots,
                                .marker = static_cast<Chart::Marker>(chart.series.size()),
                                .points = std::move(points)});
    }
    return chart;
}

}  // namespace

Outline outline_of(const Comparison& comparison) {
    Outline outline{.title = "Before and after"};
    for (const auto& warning : comparison.warnings) outline.say(warning, Tone::warning);
    for (const auto& [when, side] : {std::pair{"Before", &comparison.before}, {"After", &comparison.after}}) {
        outline.say(fmt::format(
            "{}: {}", when, side->recording ? side->recording->provenance : side->labs.front().provenance));
    }
    outline.say(comparison.headline, Tone::lead);
    outline.table(comparison.time && comparison.time->is_by_step ? "A step's time" : "The time",
                  budget_changes(comparison));
    outline.table("Findings", finding_changes(comparison));
    if (comparison.time && comparison.predicted) {
        outline.say("Realised is measured on the whole run, so a finding has it only if it alone was fixed.",
                    Tone::aside);
    }
    for (const auto& change : comparison.findings) {
        if (change.status != FindingChange::Status::appeared) continue;
        outline.heading("New: " + title_of(*comparison.after.recording, *change.after), 3);
        add_finding(outline, *comparison.after.recording, *change.after);
    }
    outline.table("By line", line_changes(comparison), 30);
    outline.chart(point_chart(comparison));
    outline.table("Points", point_changes(comparison));
    return outline;
}

std::string as_csv(const Comparison& comparison) {
    if (!comparison.before.recording) {
        std::string text = "kernel,mode,bytes,gb_per_s_before,gb_per_s_after,verdict\n";
        for (const auto& point : comparison.points) {
            text += fmt::format("{},{},{},{:.6g},{:.6g},{}\n", csv_text(point.asked.kernel),
                                point.asked.mode_label(), point.asked.size.count, point.gb_per_s_before,
                                point.gb_per_s_after, point.verdict);
        }
        return text;
    }
    std::string text = "status,id,file,line,predicted_ns,realised_ns\n";
    for (const auto& change : comparison.findings) {
        const auto& finding = change.before ? *change.before : *change.after;
        const auto& trace = (change.before ? comparison.before : comparison.after).recording->trace();
        text +=
            fmt::format("{},{},{},{},{}\n", name_of(change.status), finding.id, csv_site(trace, finding.site),
                        csv_time(finding.saving), csv_time(change.realised));
    }
    return text;
}

std::string as_json(const Comparison& comparison) {
    const auto change_json = [&](const FindingChange& change) {
        const auto& before = comparison.before.recording->trace();
        const auto& after = comparison.after.recording->trace();
        return Json{{"id", change.id()},
                    {"status", name_of(change.status)},
                    {"site_before", change.before ? site_json(before, change.before->site) : Json()},
                    {"site_after", site_json(after, change.site_after)},
                    {"predicted_ns", (change.before ? change.before : change.after)->saving},
                    {"realised_ns", change.realised}};
    };
    const auto line_json = [&](const analysis::LineChange& line) {
        const auto side = [](const analysis::LineChange::Side& it, const analysis::Analysis& analysis) {
            return Json{{"site", site_json(analysis.recording->trace(), it.site)},
                        {"count", it.copies},
                        {"bytes", it.bytes},
                        {"held_ns", it.held}};
        };
        return Json{{"before", side(line.before, comparison.before)},
                    {"after", side(line.after, comparison.after)}};
    };
    const auto point_json = [](const analysis::PointChange& point) {
        return Json{{"kernel", point.asked.kernel},
                    {"mode", point.asked.mode_label()},
                    {"bytes", point.asked.size},
                    {"gb_per_s_before", point.gb_per_s_before},
                    {"gb_per_s_after", point.gb_per_s_after},
                    {"verdict", point.verdict}};
    };
    const Json report{
        {"schema", schema},
        {"summary", comparison.headline},
        {"warnings", comparison.warnings},
        {"predicted_ns", comparison.predicted},
        {"realised_ns", comparison.realised()},
        {"verdict", time_verdict_json(comparison)},
        {"steps", steps_change_json(comparison)},
        {"budget_before", comparison.before.recording ? budget_json(*comparison.before.recording) : Json()},
        {"budget_after", comparison.after.recording ? budget_json(*comparison.after.recording) : Json()},
        {"findings", list_of(comparison.findings, change_json)},
        {"lines", list_of(comparison.lines, line_json)},
        {"lab", list_of(comparison.points, point_json)}};
    return format::dump(report, 2) + '\n';
}

}  // namespace pinscope::report
