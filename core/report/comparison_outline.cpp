#include <fmt/format.h>

#include "core/report/budget_outline.hpp"
#include "core/report/file_names.hpp"
#include "core/report/outlines.hpp"

namespace pinscope::report {
namespace {

using analysis::Comparison;
using analysis::FindingChange;

/// What the two sides are called: by their files, if they have any.
std::array<std::string, 2> names_in(const Comparison& comparison) {
    const auto names = distinct_names({comparison.before.files, comparison.after.files});
    return {names[0].empty() ? "the earlier run" : stem_of(names[0]),
            names[1].empty() ? "the later run" : stem_of(names[1])};
}

std::string change_in_words(Nanos saved) {
    return saved == Nanos::zero()
               ? "0"
               : format_duration(std::chrono::abs(saved)) + (saved > Nanos::zero() ? " saved" : " lost");
}

void add_ratio(Outline& outline, const Comparison& comparison) {
    const auto [before, after] = names_in(comparison);
    const analysis::RunChange& time = *comparison.time;
    if (time.is_level())
        return outline.say(fmt::format("No change: {} is as fast as {}, within the noise.", after, before),
                           Tone::lead);
    outline.say(fmt::format("A {}: {} is {} times {} than {}.", time.is_slower() ? "loss" : "gain", after,
                            format_number(time.ratio()), time.is_slower() ? "slower" : "faster", before),
                time.is_slower() ? Tone::loss : Tone::gain);
}

/// Why the saving is not simply the change in a step, times the steps. Empty if it nearly is.
std::string sum_of(const analysis::RunChange& time) {
    const Nanos in_steps = time.saved - time.outside_steps;
    if (time.is_level() || 20 * std::chrono::abs(time.outside_steps) <= std::chrono::abs(in_steps)) return {};
    return fmt::format("The total is {} in the steps, and {} {}.", change_in_words(in_steps),
                       change_in_words(time.outside_steps),
                       time.is_outside_pinning ? "on pinning outside them" : "outside them");
}

Table finding_changes(const Comparison& comparison) {
    constexpr auto left = Table::Align::left;
    Table table{.columns = {{"status", left},
                            {"finding", left},
                            {"line before", left},
                            {"line after", left},
                            {"predicted"},
                            {"realised"}}};
    const std::array statuses{comparison.word_for_fixed(), "new", "remains", "unknown"};
    for (const auto& change : comparison.findings) {
        table.rows.push_back({statuses.at(static_cast<std::size_t>(change.status)), change.id(),
                              change.before ? comparison.before.recording->label(change.before->site) : "",
                              change.site_after ? comparison.after.recording->label(change.site_after) : "",
                              saving_of(change.before ? *change.before : *change.after),
                              change.realised ? change_in_words(*change.realised) : "-"});
    }
    return table;
}

void add_budgets(Outline& outline, const Comparison& comparison) {
    if (!comparison.time || !comparison.before.recording->budget || !comparison.after.recording->budget)
        return;
    const bool is_by_step = comparison.time->is_by_step;
    const auto parts = [&](const analysis::Analysis& side) {
        return is_by_step ? parts_of_a_step(*side.recording) : side.recording->budget->parts;
    };
    const bool has_steps = comparison.before.recording->steps || comparison.after.recording->steps;
    const char* whole = has_steps ? "The steady state's time" : "The time";
    outline.blocks.emplace_back(
        BudgetPicture{is_by_step ? "A step's time" : whole,
                      {{"before", parts(comparison.before)}, {"after", parts(comparison.after)}}});
}

void add_typical_steps(Outline& outline, const Comparison& comparison) {
    SketchPicture picture{.title = "A typical step of each, on one clock"};
    for (const auto& [when, side] : {std::pair{"before", &comparison.before}, {"after", &comparison.after}}) {
        if (auto sketch = side->recording ? analysis::typical_sketch(*side->recording) : std::nullopt)
            picture.panels.push_back({fmt::format("{}: {}", when, title_of(*sketch)), std::move(*sketch)});
    }
    if (!picture.panels.empty()) outline.blocks.emplace_back(std::move(picture));
}

Table line_changes(const Comparison& comparison) {
    constexpr auto left = Table::Align::left;
    Table table{
        .columns = {
            {"line before", left}, {"line after", left}, {"copies"}, {"bytes"}, {"held"}, {"change"}}};
    const auto both = [](const std::string& before, const std::string& after) {
        return before == after ? before : before + " → " + after;
    };
    for (const auto& [before, after] : comparison.lines) {
        table.rows.push_back({before.copies > 0 ? comparison.before.recording->label(before.site) : "",
                              after.copies > 0 ? comparison.after.recording->label(after.site) : "",
                              both(std::to_string(before.copies), std::to_string(after.copies)),
                              both(format_bytes(before.bytes), format_bytes(after.bytes)),
                              both(format_duration(before.held), format_duration(after.held)),
                              change_in_words(before.held - after.held)});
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
    const auto [before, after] = names_in(comparison);
    const bool has_files = !comparison.before.files.empty() && !comparison.after.files.empty();
    Outline outline{.title = has_files ? fmt::format("Before and after: {} and {}", before, after)
                                       : "Before and after"};
    outline.file_stem = has_files ? before + "-vs-" + after : "comparison";
    std::ranges::replace(outline.file_stem, '/', '-');
    outline.begin(Section::summary);
    if (comparison.time) add_ratio(outline, comparison);
    outline.say(comparison.headline, comparison.time ? Tone::plain : Tone::lead);
    if (comparison.time) outline.say(sum_of(*comparison.time));
    outline.begin(std::nullopt);
    for (const auto& warning : comparison.warnings) outline.say(warning, Tone::warning);
    for (const auto& [when, name, side] :
         {std::tuple{"Before", before, &comparison.before}, {"After", after, &comparison.after}}) {
        outline.say(
            fmt::format("{}: {}{}", when, side->files.empty() ? "" : name + ". ",
                        side->recording ? side->recording->provenance : side->labs.front().provenance),
            Tone::aside);
    }
    outline.begin(Section::summary);
    add_budgets(outline, comparison);
    outline.begin(Section::steps);
    add_typical_steps(outline, comparison);
    outline.begin(Section::tables);
    outline.table("By line", line_changes(comparison), 30);
    if (!comparison.lines.empty())
        outline.say("Held is the time that a line's copies kept their thread, over the whole of each run.",
                    Tone::aside);
    outline.begin(Section::findings);
    outline.table("Findings", finding_changes(comparison));
    if (comparison.time && comparison.predicted)
        outline.say("Realised is measured on the whole run, so a finding has it only if it alone was fixed.",
                    Tone::aside);
    for (const auto& change : comparison.findings) {
        if (change.status != FindingChange::Status::appeared) continue;
        outline.heading("New: " + title_of(*comparison.after.recording, *change.after), 3);
        add_finding(outline, *comparison.after.recording, *change.after);
        add_lesson_of(outline, *change.after);
    }
    outline.begin(Section::charts);
    outline.chart(point_chart(comparison));
    outline.begin(Section::tables);
    outline.table("Points", point_changes(comparison));
    return outline;
}

}  // namespace pinscope::report
