#include "core/report/cards.hpp"

#include <fmt/format.h>

#include "core/analysis/findings/catalog.hpp"
#include "core/base/text.hpp"
#include "core/report/advice_report.hpp"
#include "core/report/answer.hpp"
#include "core/report/outlines.hpp"
#include "core/report/wording.hpp"

namespace pinscope::report {
namespace {

bool gives_wrong_results(const Card& card) {
    return card.finding != nullptr &&
           analysis::descriptor_of(card.finding->id).stage == analysis::Stage::mend_result;
}

Card card_of(const analysis::RecordingAnalysis& recording, advice::BottleneckAdvice held) {
    Card card{.gain = "saves at most " + format_duration(held.time), .site = held.site};
    const std::string at = held.site ? " at " + recording.label(held.site) : "";
    if (held.part == analysis::Part::launches) {
        card.title = "launching work" + at;
    } else {
        const auto gap = std::ranges::find_if(*recording.gaps, [&](const analysis::GapRow& it) {
            return it.site == held.site && it.range == held.range;
        });
        card.stack = gap != recording.gaps->end() ? gap->stack : card.stack;
        const bool is_loader = card.stack ? analysis::is_in_loader(recording.trace().code, card.stack)
                                          : contains(recording.trace().text(held.range), "DataLoader");
        const auto inside = gap != recording.gaps->end() ? gap->inside : trace::Id<trace::Frame>{};
        card.title = is_loader
                         ? "the data loader" + at
                         : cause_name(recording, {.site = held.site, .inside = inside, .range = held.range});
    }
    card.held = std::move(held);
    return card;
}

/// What a thing to do adds to its name and its saving.
std::string worth_of(const analysis::RecordingAnalysis& recording, const Card& card) {
    const auto percent = [](Nanos part, Nanos whole) {
        const double share = 100 * as_double(part) / std::max(as_double(whole), 1.0);
        return share < 1 ? "under 1%" : fmt::format("{:.0f}%", std::min(share, 100.0));
    };
    if (card.held)
        return fmt::format("That saves at most {}, or {} of the time.", format_duration(card.held->time),
                           percent(card.held->time, recording.budget->parts.total()));
    const auto& each_step = card.finding->saving_per_step;
    if (!each_step || !recording.steps) return cause_of(recording, card);
    return fmt::format("{} The fix takes {}{} off a step.", cause_of(recording, card),
                       card.finding->limit ? "at most " : "", percent(*each_step, recording.steps->mean()));
}

}  // namespace

std::vector<Card> cards_of(const analysis::RecordingAnalysis& recording) {
    std::vector<Card> cards;
    for (const analysis::Finding& finding : recording.findings.found) {
        Card& card = cards.emplace_back(
            Card{finding.id + (finding.site ? " at " + recording.label(finding.site) : ""),
                 finding.saving ? "saves " + saving_of(finding) : "", finding.site, finding.stack, &finding});
        if (gives_wrong_results(card)) card.gain = "can give wrong results";
    }
    if (!recording.budget) return cards;
    // Each goes before the findings that save less, unless one of them is the first thing to try.
    const analysis::Finding* first = first_fix(recording);
    auto from =
        std::ranges::find_if_not(cards, gives_wrong_results) - cards.begin() + (first != nullptr ? 1 : 0);
    for (auto& held : advice::bottleneck_advice(recording)) {
        const auto lesser =
            std::find_if(cards.begin() + std::min(from, std::ssize(cards)), cards.end(),
                         [&](const Card& it) { return first == nullptr || it.finding->saving < held.time; });
        const auto placed = cards.insert(lesser, card_of(recording, std::move(held)));
        from = placed - cards.begin() + 1;
    }
    return cards;
}

std::string cause_of(const analysis::RecordingAnalysis& recording, const Card& card) {
    return card.held ? where_it_is_held(recording, *card.held)
                     : words_of(recording.trace(), *card.finding).summary;
}

void add_card_body(Outline& outline, const analysis::RecordingAnalysis& recording, const Card& card) {
    card.held ? add_fixes(outline, card.held->fixes) : add_finding_body(outline, recording, *card.finding);
}

std::vector<std::string> things_to_do(const analysis::RecordingAnalysis& recording) {
    constexpr std::size_t most_things = 3;
    const auto cards = cards_of(recording);
    auto next = cards.begin();
    std::vector<std::string> things;
    if (recording.budget) {
        things.push_back(first_advice(recording));
        const bool is_of_that_card =
            next != cards.end() &&
            (gives_wrong_results(*next) || (next->held ? next->held->part == recording.budget->bottleneck
                                                       : next->finding == first_fix(recording)));
        if (is_of_that_card) things.back() += ' ' + worth_of(recording, *next++);
    }
    for (; next != cards.end() && things.size() < most_things; ++next) {
        things.push_back(fmt::format(
            "{} {} {}{}. {}", things.empty() ? "First," : "Then", next->held ? "see to" : "fix", next->title,
            next->held || next->gain.empty() ? "" : ", which " + next->gain, worth_of(recording, *next)));
    }
    return things;
}

}  // namespace pinscope::report
