#include <fmt/format.h>

#include <set>

#include "core/analysis/findings/catalog.hpp"
#include "core/base/text.hpp"
#include "core/report/advice_report.hpp"
#include "core/report/answer.hpp"
#include "core/report/budget_outline.hpp"
#include "core/report/charts.hpp"
#include "core/report/lab_pictures.hpp"
#include "core/report/lab_table.hpp"
#include "core/report/outlines.hpp"
#include "core/report/recording_tables.hpp"
#include "core/report/wording.hpp"

namespace pinscope::report {
namespace {

void add_lab(Outline& outline, const analysis::LabAnalysis& lab) {
    outline.say(lab.provenance);
    for (const auto& note : lab.notes) {
        const auto end = note.find('\n');
        outline.say(note.substr(0, end), Tone::warning);
        if (end != std::string::npos) outline.code(note.substr(end + 1));
    }
    for (const auto& facts : lab.compiled) outline.say(facts.summary() + '.');
    if (lab.kernels.size() > 1) outline.blocks.emplace_back(MapPicture{analysis::map_of(lab.rows)});
    for (const auto& kernel : lab.kernels) {
        const auto* info = kernels::find(kernel);
        outline.heading(info != nullptr ? kernel + ": " + std::string(info->summary) : kernel);
        const auto rows = analysis::rows_of(lab.rows, kernel);
        if (const auto verdict = std::ranges::find(lab.verdicts, kernel, &analysis::Verdict::kernel);
            verdict != lab.verdicts.end()) {
            outline.say(verdict->headline, Tone::lead);
            outline.say(verdict->detail());
            const auto at_size = analysis::rows_of(rows, kernel, verdict->size);
            const lab::Mode winner = analysis::winner_among(at_size, *verdict).point.asked.mode;
            outline.path(race_of(racers_among(at_size, winner)));
            if (!verdict->paybacks.empty()) outline.chart(break_even_chart(at_size));
        }
        if (rows.front().point.asked.size != rows.back().point.asked.size)
            outline.chart(sweep_chart(rows, lab.start.machine.link));
        outline.table("", lab_table(rows));
        add_printed(outline, rows);
    }
    outline.say(lab.rows.empty() ? "No point was measured." : std::string(lab_table_key), Tone::aside);
}

void add_recording(Outline& outline, const analysis::RecordingAnalysis& recording, Detail detail) {
    const std::size_t most_table_rows = detail.all ? std::string::npos : 20;
    outline.say(answer_of(recording), Tone::lead);
    outline.say(first_advice(recording));
    for (const auto& warning : recording.warnings) outline.say(warning.text, Tone::warning);
    outline.say(recording.provenance, recording.budget ? Tone::aside : Tone::plain);
    add_bottleneck_advice(outline, recording);
    add_budget(outline, recording);
    outline.say(recording.headline, Tone::lead);
    outline.table("", transfer_table(recording.totals));
    outline.table("Failed calls", failure_table(recording), most_table_rows);
    if (recording.trace().calls.empty() && recording.trace().copies.empty() &&
        recording.trace().launches.empty())
        return;

    outline.heading(findings_sentence(recording));
    int number = 0;
    for (const auto& finding : recording.findings.found) {
        outline.heading(fmt::format("{}. {}", ++number, title_of(recording, finding)), 3);
        add_finding(outline, recording, finding);
        if (detail.stacks) add_stacks(outline, recording.trace().code, finding);
    }
    outline.table("By line", site_table(recording, recording.sites), most_table_rows);
    if (!recording.sites.empty()) outline.say(std::string(site_table_key), Tone::aside);
    add_time_details(outline, recording);
    outline.chart(size_histogram(recording));
    outline.chart(achieved_bandwidth(recording));
    outline.table(fmt::format("Locked RAM: {} at most", format_bytes(recording.ledger.peak)),
                  ledger_table(recording), most_table_rows);
    outline.chart(locked_memory(recording));
    if (recording.processes.size() > 1) outline.table("By process", process_table(recording));
    add_remarks(outline, recording, detail);
}

}  // namespace

std::string saving_of(const analysis::Finding& finding) {
    if (!finding.saving) return "-";
    return (finding.limit ? "at most " : "") + format_duration(*finding.saving);
}

std::string title_of(const analysis::RecordingAnalysis& recording, const analysis::Finding& finding) {
    return finding.id + (finding.site ? " at " + recording.label(finding.site) : "") +
           (finding.saving ? ", saves " + saving_of(finding) : "");
}

std::string findings_sentence(const analysis::RecordingAnalysis& recording) {
    const auto& found = recording.findings.found;
    if (recording.findings.not_evaluated.size() == analysis::finding_catalog().size())
        return "Nothing could be checked";
    if (found.empty()) return "No findings";
    Nanos saving{};
    for (const auto& finding : found) saving += finding.saving.value_or(Nanos::zero());
    const bool is_bound =
        std::ranges::any_of(found, [](const auto& finding) { return finding.limit.has_value(); });
    const std::string count = counted(found.size(), "finding", "findings");
    return saving > Nanos::zero() ? fmt::format("{}, worth {} {}", count, is_bound ? "at most" : "about",
                                                format_duration(saving))
                                  : count;
}

void add_finding(Outline& outline, const analysis::RecordingAnalysis& recording,
                 const analysis::Finding& finding) {
    const auto& code = recording.trace().code;
    if (finding.site) outline.code(std::string(trim(code.source_at(code.sites[finding.site]))));
    const FindingWords words = words_of(recording.trace(), finding);
    outline.say(words.summary);
    if (const auto path = recording.paths.find(finding.site); path != recording.paths.end())
        outline.path(
            {finding.site ? "The data path of that line" : "The data path of the copies that have no line",
             {{.path = path->second}}});
    Outline::List evidence{words.evidence};
    if (finding.allocation_site && finding.allocation_site != finding.site) {
        const auto source = trim(code.source_at(code.sites[finding.allocation_site]));
        evidence.items.push_back(fmt::format("The pinned buffer is from {}{}{}",
                                             recording.label(finding.allocation_site),
                                             source.empty() ? "." : ": ", source));
    }
    constexpr std::size_t most_quoted = 3;
    for (const auto site :
         std::span(finding.related_sites).first(std::min(finding.related_sites.size(), most_quoted))) {
        if (const auto source = trim(code.source_at(code.sites[site]));
            !source.empty() && site != finding.allocation_site)
            evidence.items.push_back(fmt::format("{} is: {}", recording.label(site), source));
    }
    if (code.is_inferred(finding.stack))
        evidence.items.emplace_back(
            "The line is inferred: a thread of the framework's made the call, and this is where your own "
            "thread asked for it, or waited.");
    if (!finding.site)
        evidence.items.emplace_back(
            "No line of yours is known: the call came from a library's own thread, or the trace has no stack "
            "for it.");
    const auto [library_frame, fixes] = worded_advice(recording, finding);
    if (library_frame) evidence.items.push_back(made_by(code.frames[library_frame]));
    outline.blocks.emplace_back(std::move(evidence));
    add_fixes(outline, fixes);
    outline.say("A lesson that bears on it: pinscope lesson " + finding.lesson, Tone::aside);
}

void add_stacks(Outline& outline, const trace::Code& code, const analysis::Finding& finding) {
    if (!finding.stack) return outline.say("The trace has no stack for it.", Tone::aside);
    auto stacks = finding.other_stacks;
    stacks.insert(stacks.begin(), finding.stack);
    for (const auto id : stacks) {
        const trace::Stack& stack = code.stacks[id];
        std::vector<std::string> lines;
        lines.reserve(stack.frames.size());
        for (const auto frame : stack.frames)
            lines.push_back((stack.site && lines.size() == stack.site_depth ? "> " : "  ") +
                            code.frames[frame].label());
        outline.say(id == finding.stack ? "Its stack, innermost first:" : "And:");
        outline.code(join(lines, "\n"));
    }
}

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

Outline outline_of(const analysis::Analysis& analysis, Detail detail) {
    Outline outline{.title = analysis.recording ? "Transfers between host and GPU" : "pinscope lab"};
    if (analysis.recording) add_recording(outline, *analysis.recording, detail);
    for (const auto& lab : analysis.labs) {
        if (!outline.blocks.empty()) outline.heading("Lab run");
        add_lab(outline, lab);
    }
    return outline;
}

}  // namespace pinscope::report
