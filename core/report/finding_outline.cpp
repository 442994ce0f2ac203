#include <fmt/format.h>

#include "core/analysis/findings/catalog.hpp"
#include "core/base/text.hpp"
#include "core/report/advice_report.hpp"
#include "core/report/boost_offer.hpp"
#include "core/report/fixed_path.hpp"
#include "core/report/outlines.hpp"
#include "core/report/wording.hpp"

namespace pinscope::report {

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
    outline.say(words_of(recording.trace(), finding).summary);
    add_finding_body(outline, recording, finding);
}

void add_finding_body(Outline& outline, const analysis::RecordingAnalysis& recording,
                      const analysis::Finding& finding) {
    const auto& code = recording.trace().code;
    outline.path(now_and_fixed(recording, finding));
    Outline::List evidence{words_of(recording.trace(), finding).evidence};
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
    if (const auto count = recording.copying_processes(); count > 1 && finding.saving)
        evidence.items.push_back(
            fmt::format("Counts, bytes and held times are summed over {} processes. The saving is wall time, "
                        "in which they run side by side.",
                        count));
    if (finding.site && code.sites[finding.site].has_line() && recording.recording().sites_are_functions)
        evidence.items.emplace_back(
            "That line is where the function begins: this trace does not say which of its lines copies.");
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
    add_boost_offer(outline, recording, finding);
}

void add_lesson_of(Outline& outline, const analysis::Finding& finding) {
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

}  // namespace pinscope::report
