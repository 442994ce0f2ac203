#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/boost/trial_report.hpp"
#include "core/report/boost_offer.hpp"
#include "core/report/outlines.hpp"

namespace pinscope::boost {
namespace {

using report::Outline;
using report::Tone;
using Verdict = analysis::PairedGain::Verdict;

std::string as_sentence(std::string text) {
    if (!text.empty())
        text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
    return text.ends_with('.') ? text : text + '.';
}

std::string times(double speedup) {
    return fmt::format("{:.2f}x", speedup);
}

void add_answer(Outline& outline, const Trial& trial, const analysis::PairedGain& gain) {
    const std::string both =
        fmt::format("{} plain, {} boosted", format_duration(gain.plain), format_duration(gain.changed));
    const std::string spread = fmt::format("{} to {} over {} rounds", times(gain.least_speedup),
                                           times(gain.most_speedup), trial.rounds.size());
    switch (gain.verdict) {
        case Verdict::faster:
            return outline.say(
                fmt::format("Boosted, it runs {} as fast ({}): {}.", times(gain.speedup), spread, both),
                Tone::gain);
        case Verdict::slower:
            return outline.say(fmt::format("Boosted, it is slower, at {} its speed ({}): {}.",
                                           times(gain.speedup), spread, both),
                               Tone::loss);
        case Verdict::level:
            return outline.say(fmt::format("Plain and boosted are level ({}): {}.", spread, both),
                               Tone::lead);
        case Verdict::unsure:
            return outline.say(
                fmt::format("One round gave {}: {}. It takes more rounds to tell a gain from noise.",
                            times(gain.speedup), both),
                Tone::lead);
    }
}

struct Edits {
    Nanos saving{};
    bool is_bound = false;
    std::vector<const analysis::Finding*> findings;
};

Edits edits_for(const analysis::RecordingAnalysis& recording) {
    Edits edits;
    for (const analysis::Finding& finding : recording.findings.found) {
        if (!finding.saving) continue;
        edits.saving += *finding.saving;
        edits.is_bound = edits.is_bound || finding.limit;
        edits.findings.push_back(&finding);
    }
    return edits;
}

report::Table table_of_ways(const analysis::RecordingAnalysis& recording, const Edits& edits,
                            const analysis::PairedGain& gain) {
    const bool gains = gain.verdict == Verdict::faster;
    constexpr auto left = report::Table::Align::left;
    report::Table table{.columns = {{"way", left}, {"saves"}, {"basis", left}}};
    table.rows.push_back({"pinscope boost", gains ? format_duration(gain.saved) : "-", "measured"});
    for (const analysis::Finding* finding : edits.findings) {
        table.rows.push_back(
            {"fix " + finding->id + (finding->site ? " at " + recording.label(finding->site) : ""),
             format_duration(*finding->saving),
             std::string(finding->limit ? "upper bound" : "predicted") +
                 (gains && finding->suits_boost() ? "; the copies that boost speeds up" : "")});
    }
    return table;
}

void add_choice(Outline& outline, const Trial& trial, const analysis::PairedGain& gain) {
    outline.heading("Boost, or edit the code");
    const bool gains = gain.verdict == Verdict::faster;
    const std::string measured =
        gains ? fmt::format("Boost saves {} of a run, with no edit.", format_duration(gain.saved))
              : "No saving was shown for boost.";
    const Edits edits = trial.recording ? edits_for(*trial.recording) : Edits();
    if (!trial.recording) {
        outline.say(fmt::format("{} There is no prediction for editing the code. {}", measured,
                                as_sentence(trial.why_no_recording)));
    } else if (edits.findings.empty()) {
        outline.say(measured +
                    " The recorded run has no finding about time, so no edit is predicted to save any.");
    } else {
        outline.say(fmt::format("{} Editing the code instead {} {}.", measured,
                                edits.is_bound ? "would save at most" : "is predicted to save",
                                format_duration(edits.saving)));
        outline.table("", table_of_ways(*trial.recording, edits, gain));
    }
    if (trial.recording) {
        for (const trace::Note& warning : trial.recording->warnings) outline.say(warning.text, Tone::warning);
    }
    std::vector<std::string> commands;
    if (gains) commands.push_back(report::command_line("boost", trial.command) + "    # runs it boosted");
    if (!edits.findings.empty())
        commands.push_back(report::command_line("record", trial.command) + "   # gives each fix");
    outline.code(join(commands, "\n"));
}

void add_rounds(Outline& outline, const Trial& trial) {
    report::Table table{.columns = {{"round"}, {"plain"}, {"boosted"}, {"speed-up"}}};
    for (const analysis::TimedPair& round : trial.rounds)
        table.rows.push_back({std::to_string(table.rows.size() + 1), format_duration(round.plain),
                              format_duration(round.changed), times(round.speedup())});
    outline.table("The rounds", std::move(table));
    if (!trial.rounds.empty())
        outline.say("Each time is a whole run's, start-up included. The times at the top are their medians.",
                    Tone::aside);
}

}  // namespace

std::string describe_failure(const Trial& trial) {
    const auto& [run, kind, status, output] = trial.failure.value();
    std::string words = fmt::format("Run {} of {}, which was {}, {}, so the trial stopped.", run,
                                    trial.runs_planned, name(kind), status.describe());
    if (run > 1)
        words += fmt::format(" The runs' exit statuses differ: the {} before it exited with 0.",
                             run == 2 ? "one" : std::to_string(run - 1));
    if (kind == RunKind::boosted) words += " Do not boost this program until you know why.";
    if (kind == RunKind::recorded)
        words += " If it fails only when recorded, --no-predict leaves that run out.";
    return words;
}

Outline outline_of(const Trial& trial) {
    Outline outline{.title = "Plain and boosted: " + report::shortened(join(trial.command, " "), 60),
                    .file_stem = "try-report"};
    if (trial.was_cancelled)
        outline.say(fmt::format("{} after {}{}.", trial.why_cut_short.empty() ? "Cancelled" : "Cut short",
                                counted(trial.rounds.size(), "whole round", "whole rounds"),
                                trial.why_cut_short.empty() ? "" : ", since " + trial.why_cut_short),
                    Tone::warning);
    if (trial.failure) {
        outline.say(describe_failure(trial), Tone::loss);
        if (!trial.failure->output.empty()) outline.say("The end of its output:");
        outline.code(trial.failure->output);
    }
    if (const auto gain = trial.gain()) {
        add_answer(outline, trial, *gain);
        outline.say("In a run, " + trial.totals.value().describe() + '.');
        add_choice(outline, trial, *gain);
    }
    add_rounds(outline, trial);
    if (trial.recording && !trial.recording->recording().gpu.empty())
        outline.say(fmt::format("Measured {} on {}{}.", day_of(trial.date), trial.recording->recording().gpu,
                                trial.host.empty() ? "" : ", at " + trial.host),
                    Tone::aside);
    return outline;
}

}  // namespace pinscope::boost
