#include <set>

#include "core/base/text.hpp"
#include "core/report/lab_pictures.hpp"
#include "core/report/lab_table.hpp"
#include "core/report/outlines.hpp"

namespace pinscope::report {
namespace {

void add_kernel(Outline& outline, const analysis::LabAnalysis& lab, const std::string& kernel,
                bool starts_page) {
    const auto* info = kernels::find(kernel);
    const auto rows = analysis::rows_of(lab.rows, kernel);
    const auto verdict = std::ranges::find(lab.verdicts, kernel, &analysis::Verdict::kernel);
    std::vector<Chart> charts;
    outline.begin(Section::findings, starts_page);
    outline.heading(info != nullptr ? kernel + ": " + std::string(info->summary) : kernel);
    if (rows.front().point.asked.size != rows.back().point.asked.size)
        charts.push_back(sweep_chart(rows, lab.start.machine.link));
    if (verdict != lab.verdicts.end()) {
        outline.say(verdict->headline, Tone::lead);
        outline.say(verdict->detail());
        const auto at_size = analysis::rows_of(rows, kernel, verdict->size);
        outline.path(
            race_of(racers_among(at_size, analysis::winner_among(at_size, *verdict).point.asked.mode)));
        if (!verdict->paybacks.empty()) charts.push_back(break_even_chart(at_size));
    }
    add_printed(outline, rows);
    outline.begin(Section::charts);
    for (Chart& chart : charts) {
        // It may stand without its kernel's heading.
        if (!contains(chart.title, kernel)) chart.title = kernel + ": " + chart.title;
        outline.chart(std::move(chart));
    }
}

}  // namespace

void add_printed(Outline& outline, std::span<const analysis::LabRow> rows) {
    constexpr std::size_t most_shown = 4;
    std::set<std::string_view> seen;
    for (const auto& row : rows) {
        if (row.point.printed.empty() || !seen.insert(row.point.printed).second || seen.size() > most_shown)
            continue;
        outline.say("In one pass of " + row.point.asked.label() + ", the kernel printed:");
        outline.code(std::string(trim(row.point.printed)));
    }
    if (seen.size() > most_shown)
        outline.say("What the other points printed is in the JSON report.", Tone::aside);
}

void add_lab(Outline& outline, const analysis::LabAnalysis& lab) {
    outline.say(lab.provenance);
    for (const auto& note : lab.notes) {
        const auto end = note.find('\n');
        outline.say(note.substr(0, end), Tone::warning);
        if (end != std::string::npos) outline.code(note.substr(end + 1));
    }
    for (const auto& facts : lab.compiled) outline.say(facts.summary() + '.');
    if (lab.rows.empty()) return outline.say("No point was measured.", Tone::aside);

    outline.begin(Section::summary);
    MapPicture map{analysis::map_of(lab.rows)};
    if (lab.kernels.size() > 1) outline.say(headline_of(map.map), Tone::lead);
    if (!map.map.cells.empty()) outline.blocks.emplace_back(std::move(map));
    // A small map leaves room on its page.
    constexpr std::size_t page_filling = 5;
    for (const auto& kernel : lab.kernels)
        add_kernel(outline, lab, kernel, lab.kernels.size() >= page_filling && kernel == lab.kernels.front());
    outline.begin_appendix();
    outline.say(std::string(lab_table_key), Tone::aside);
    for (const auto& kernel : lab.kernels)
        outline.table("Every point of " + kernel, lab_table(analysis::rows_of(lab.rows, kernel)));
}

}  // namespace pinscope::report
