#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/report/answer.hpp"
#include "core/report/budget_outline.hpp"
#include "core/report/buffer_words.hpp"
#include "core/report/cards.hpp"
#include "core/report/charts.hpp"
#include "core/report/outlines.hpp"
#include "core/report/recording_tables.hpp"

namespace pinscope::report {
namespace {

using analysis::RecordingAnalysis;

void add_first_page(Outline& outline, const RecordingAnalysis& recording, const std::string& file) {
    const std::string answer = answer_of(recording);
    outline.begin(Section::summary);
    outline.say(answer.empty() ? recording.headline : answer, Tone::lead);
    outline.say(lost_time_of(recording), Tone::lead);
    outline.begin(std::nullopt);
    for (const auto& warning : recording.warnings) outline.say(warning.text, Tone::warning);
    outline.begin(Section::summary);
    if (auto things = things_to_do(recording); !things.empty()) {
        outline.heading("What to do");
        outline.blocks.emplace_back(Outline::List{std::move(things), true});
        if (std::ranges::any_of(recording.findings.found, &analysis::Finding::suits_boost))
            outline.say(
                "With no edit, `pinscope boost` speeds up such pageable copies, and `pinscope try` measures "
                "that.");
        if (std::ranges::any_of(recording.findings.found,
                                [](const auto& it) { return it.saving.has_value(); }))
            outline.say(
                "A finding's saving is predicted for the whole run, less what its fix costs, such as "
                "pinning.",
                Tone::aside);
    }
    if (recording.budget) {
        outline.heading("Where the time goes");
        outline.blocks.emplace_back(budget_picture(recording));
        outline.say(budget_key(recording), Tone::aside);
    }
    outline.begin(std::nullopt);
    outline.heading("What ran");
    outline.say((file.empty() ? "" : file + ". ") + recording.provenance);
    outline.begin(Section::summary);
    if (!answer.empty()) outline.say(recording.headline);
}

void add_findings(Outline& outline, const RecordingAnalysis& recording, Detail detail) {
    outline.heading(findings_sentence(recording));
    int number = 0;
    for (const auto& finding : recording.findings.found) {
        outline.heading(fmt::format("{}. {}", ++number, title_of(recording, finding)), 3);
        add_finding(outline, recording, finding);
        add_lesson_of(outline, finding);
        if (detail.stacks) add_stacks(outline, recording.trace().code, finding);
    }
}

void add_cards(Outline& outline, const RecordingAnalysis& recording, Detail detail) {
    const auto cards = cards_of(recording);
    for (const Card& card : cards) {
        if (!card.held) continue;
        outline.heading("Held up by " + card.title);
        const trace::Code& code = recording.trace().code;
        if (card.site) outline.code(std::string(trim(code.source_at(code.sites[card.site]))));
        outline.say(cause_of(recording, card));
        add_card_body(outline, recording, card);
    }
    add_findings(outline, recording, detail);
    if (recording.findings.found.empty())
        outline.say("The notes at the end say which checks could not be made.", Tone::aside);
}

void add_long_tables(Outline& outline, const RecordingAnalysis& recording, Detail detail) {
    const std::size_t most = detail.all ? std::string::npos : 20;
    const std::size_t few = detail.all ? std::string::npos : 8;
    outline.table("Transfers", transfer_table(recording.totals));
    outline.table("By line", site_table(recording, recording.sites), most);
    if (!recording.sites.empty()) outline.say(std::string(site_table_key), Tone::aside);
    if (const auto buffers = analysis::buffers_of(recording); buffers && !buffers->all.empty()) {
        outline.table("Buffers", buffer_table(recording, *buffers, few), few,
                      buffers->all.size() - std::min(few, buffers->all.size()));
        if (std::ranges::any_of(buffers->all, [](const auto& it) { return !it.block; }))
            outline.say(std::string(buffer_table_key), Tone::aside);
    }
    if (recording.kernels) outline.table("Kernels", kernel_table(recording, *recording.kernels, 48), few);
    add_gaps(outline, recording);
    outline.table(fmt::format("Locked RAM: {} at most", format_bytes(recording.ledger.peak)),
                  ledger_table(recording), most);
    if (recording.processes.size() > 1) outline.table("By process", process_table(recording));
}

void add_brief(Outline& outline, const RecordingAnalysis& recording, Detail detail) {
    const std::string answer = answer_of(recording);
    outline.begin(Section::summary);
    outline.say(answer.empty() ? recording.headline : answer, Tone::lead);
    outline.begin(std::nullopt);
    for (const auto& warning : recording.warnings) outline.say(warning.text, Tone::warning);
    outline.begin(Section::summary);
    if (!answer.empty()) outline.say(recording.headline);
    if (recording.budget) outline.blocks.emplace_back(budget_picture(recording));
    outline.begin(Section::findings);
    outline.table("Failed calls", failure_table(recording), 20);
    add_findings(outline, recording, detail);
    // Each finding has its own.
    if (recording.findings.found.empty() && !recording.sites.empty())
        outline.path(
            {.title = "The data path", .lanes = {{"all transfers", analysis::path_of(*recording.subject)}}});
    if (const auto unchecked = recording.findings.not_evaluated.size(); unchecked > 0)
        outline.say(
            fmt::format("{} could not be made. The full report, or `not_evaluated` in Python, says why.",
                        counted(unchecked, "check", "checks")),
            Tone::aside);
}

}  // namespace

void add_recording(Outline& outline, const RecordingAnalysis& recording, const std::string& file,
                   Detail detail) {
    if (detail.brief) return add_brief(outline, recording, detail);
    add_first_page(outline, recording, file);
    outline.begin(Section::findings);
    outline.table("Failed calls", failure_table(recording), detail.all ? std::string::npos : 20);
    if (recording.trace().calls.empty() && recording.trace().copies.empty() &&
        recording.trace().launches.empty())
        return;

    outline.begin(Section::steps, true);
    add_steps(outline, recording);
    outline.begin(Section::findings);
    add_cards(outline, recording, detail);
    outline.begin_appendix();
    add_long_tables(outline, recording, detail);
    outline.begin(Section::charts);
    add_charts(outline, recording);
    outline.begin(Section::notes);
    add_remarks(outline, recording, detail);
}

}  // namespace pinscope::report
