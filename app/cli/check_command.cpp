#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/analysis/coverage.hpp"
#include "core/analysis/findings/catalog.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/report/outlines.hpp"
#include "core/report/wording.hpp"

namespace pinscope::cli {
namespace {

std::vector<analysis::Finding> new_findings(analysis::Analysis baseline, const analysis::Analysis& analysed,
                                            const auto& is_chosen) {
    const auto comparison = analysis::compare(std::move(baseline), analysed);
    for (const auto& loss : analysis::losses_of(comparison.before.recording->recording()))
        say("The baseline: " + loss.text);
    std::vector<analysis::Finding> found;
    for (const auto& change : comparison.findings) {
        if (change.before || !is_chosen(change.id())) continue;
        const std::string title = report::title_of(*analysed.recording, *change.after);
        if (!change.hidden_by.empty()) {
            say(fmt::format(
                "Not counted as new: {}. The baseline copied in the same way there, and {} hid it.", title,
                change.hidden_by));
            continue;
        }
        if (change.is_beyond_baseline()) {
            say(fmt::format(
                "Not counted as new: {}. The baseline is too old to show such a finding: record it again.",
                title));
            continue;
        }
        found.push_back(*change.after);
        if (const auto* unchecked = comparison.before.recording->findings.why_not_evaluated(change.id()))
            say(fmt::format("Counted as new: {}. The baseline was not checked for it, because {}.", title,
                            report::words_of(comparison.before.recording->trace(), unchecked->why)));
    }
    return found;
}

std::vector<std::string> ids_found(const analysis::RecordingAnalysis& recording, const auto& is_wanted) {
    std::vector<std::string> ids;
    for (const auto& finding : recording.findings.found) {
        if (is_wanted(finding.id) && std::ranges::count(ids, finding.id) == 0) ids.push_back(finding.id);
    }
    return ids;
}

/// Says why for those that were named.
std::vector<std::string> ids_skipped(const analysis::RecordingAnalysis& recording, const auto& is_chosen,
                                     bool are_named) {
    std::vector<std::string> skipped;
    for (const auto& [id, why, is_too_old] : recording.findings.not_evaluated) {
        if (!is_chosen(id)) continue;
        skipped.push_back(id);
        if (are_named)
            say(fmt::format("{} was not evaluated, because {}", id,
                            report::words_of(recording.trace(), why)));
    }
    return skipped;
}

/// Silence must not pass for a clean run.
void require_grounds_to_pass(const analysis::RecordingAnalysis& recording,
                             const std::vector<std::string>& named_and_skipped, bool allows_incomplete) {
    const bool is_complete = recording.recording().is_complete();
    if (is_complete && recording.findings.not_evaluated.size() == analysis::finding_catalog().size())
        throw InputError("nothing can be checked. " + recording.headline);
    if (allows_incomplete || (is_complete && named_and_skipped.empty())) return;
    const std::string reason = is_complete ? join_as_prose(named_and_skipped) + " could not be checked"
                                           : "the recording is incomplete";
    throw InputError(
        fmt::format("nothing was found, but {}, as said above. --allow-incomplete accepts that.", reason));
}

/// `named` is 0 if all were asked for.
report::Outline verdict(std::size_t found, std::size_t named, const std::vector<std::string>& skipped,
                        bool has_baseline, bool is_complete) {
    report::Outline outline;
    const std::string what = has_baseline ? "new finding" : "finding";
    const std::string passed = "Passed: no " + what + (named == 0 ? "s." : "s of the chosen kinds.");
    outline.heading(found == 0 ? passed : "Failed: " + counted(found, what, what + 's') + '.');
    const std::size_t asked = named == 0 ? analysis::finding_catalog().size() : named;
    outline.say(fmt::format("{} of {} ran{}.", asked - skipped.size(), counted(asked, "check", "checks"),
                            is_complete ? "" : ", on an incomplete recording"));
    if (!skipped.empty())
        outline.say(fmt::format("Not evaluated: {}. `pinscope report` says why.", join_as_prose(skipped)));
    return outline;
}

}  // namespace

std::vector<std::string_view> chosen_ids(const std::vector<std::string>& lists) {
    std::vector<std::string_view> ids;
    for (const auto& list : lists) {
        for (const auto word : split(list, ',')) {
            if (lower(trim(word)) == "all") return {};
            const auto id = analysis::descriptor_of(word).name;
            if (std::ranges::count(ids, id) == 0) ids.push_back(id);
        }
    }
    return ids;
}

int run_check(const CheckOptions& options) {
    const auto ids = chosen_ids(options.fail_on);
    const auto is_chosen = [&](const std::string& id) {
        return ids.empty() || std::ranges::count(ids, id) > 0;
    };
    if (options.is_strict && std::ranges::count(options.files, "-") > 0)
        throw InputError(
            "--strict may read its files twice, and standard input can be read once only: name a file");
    auto [baseline, analysed] = options.baseline
                                    ? analyse_side_by_side(*options.baseline, options.files, options.part)
                                    : TwoRuns{{}, analyse_files(options.files, options.part)};
    if (!analysed.recording)
        throw InputError(options.files.front() +
                         " is a lab run, which has no findings: check a program's trace");
    const auto others = ids_found(*analysed.recording, std::not_fn(is_chosen));
    if (options.is_strict && !others.empty() && ids_found(*analysed.recording, is_chosen).empty())
        analysed = analyse_files(options.files, {options.part.range, options.part.steps, ids});
    const auto& recording = *analysed.recording;
    auto found =
        options.baseline ? new_findings(baseline.get(), analysed, is_chosen) : recording.findings.found;
    std::erase_if(found, [&](const auto& finding) { return !is_chosen(finding.id); });

    const auto failures = analysis::failed_exits_of(recording.recording());
    for (const auto& warning : recording.warnings) {
        if (warning.id != "program-failed") say(warning.text);
    }
    const auto skipped = ids_skipped(recording, is_chosen, !ids.empty());
    report::Outline outline;
    for (const auto& finding : found) {
        outline.heading(report::title_of(recording, finding), 3);
        report::add_finding(outline, recording, finding);
        report::add_lesson_of(outline, finding);
        if (options.shows_stacks) report::add_stacks(outline, recording.trace().code, finding);
    }
    for (const auto& failure : failures) outline.say(failure, report::Tone::warning);
    if (!outline.blocks.empty()) print(report::as_text(outline) + '\n');
    if (found.empty())
        require_grounds_to_pass(recording, ids.empty() ? std::vector<std::string>() : skipped,
                                options.allows_incomplete);

    report::Outline closing = verdict(found.size(), ids.size(), skipped, options.baseline.has_value(),
                                      recording.recording().is_complete());
    if (!others.empty()) closing.say("Found, and not chosen: " + join_as_prose(others) + '.');
    print(report::as_text(closing));
    return found.empty() ? exit_status::done : exit_status::found_something;
}

}  // namespace pinscope::cli
