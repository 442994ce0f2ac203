#include <fmt/format.h>

#include "core/report/json_values.hpp"
#include "core/report/report.hpp"

namespace pinscope::report {
namespace {

using analysis::Comparison;
using analysis::FindingChange;

std::string_view status_name(FindingChange::Status status) {
    return std::array{"fixed", "new", "remains", "unknown"}.at(static_cast<std::size_t>(status));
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

}  // namespace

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
            fmt::format("{},{},{},{},{}\n", status_name(change.status), finding.id,
                        csv_site(trace, finding.site), csv_time(finding.saving), csv_time(change.realised));
    }
    return text;
}

std::string as_json(const Comparison& comparison) {
    const auto change_json = [&](const FindingChange& change) {
        const auto& before = comparison.before.recording->trace();
        const auto& after = comparison.after.recording->trace();
        return Json{{"id", change.id()},
                    {"status", status_name(change.status)},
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
