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
    Card card{.gain = "saves at most " + format_duration(held.time) + " in all", .site = held.site};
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

/// "719 ms, 51% of the 1.41 s that the run's 81 steps take". All shares are of one whole, so they are in the
/// savings' order.
std::string gain_in_words(const analysis::RecordingAnalysis& recording, const Card& card) {
    const Nanos saving = card.held ? card.held->time : *card.finding->saving;
    const std::string amount = card.held ? "at most " + format_duration(saving) : saving_of(*card.finding);
    if (!recording.steps) return amount + " over the run";
    if (card.finding != nullptr && !card.finding->saving_per_step)
        return amount + " once, outside the steady steps";
    Nanos whole{1};
    for (const analysis::Step& step : recording.steps->all) whole += step.span.duration();
    const double share = std::min(100 * as_double(saving) / as_double(whole), 100.0);
    return fmt::format("{}, {} of the {} that the run's {} take", amount,
                       share < 1 ? "under 1%" : fmt::format("{:.0f}%", share), format_duration(whole),
                       counted(recording.steps->all.size(), "step", "steps"));
}

std::string thing_to_do(const analysis::RecordingAnalysis& recording, const Card& card) {
    if (card.held) return fmt::format("see to {}, to save {}.", card.title, gain_in_words(recording, card));
    std::string purpose = card.finding->saving ? ", to save " + gain_in_words(recording, card) : "";
    if (gives_wrong_results(card)) purpose = ", which can give wrong results";
    return fmt::format("change {}{}. {} The finding is {}.",
                       card.site ? recording.label(card.site) : "copies that have no line", purpose,
                       cause_of(recording, card), card.finding->id);
}

}  // namespace

std::vector<Card> cards_of(const analysis::RecordingAnalysis& recording) {
    std::vector<Card> cards;
    for (const analysis::Finding& finding : recording.findings.found) {
        Card& card =
            cards.emplace_back(Card{finding.id + (finding.site ? " at " + recording.label(finding.site) : ""),
                                    finding.saving ? "saves " + saving_of(finding) + " in all" : "",
                                    finding.site, finding.stack, &finding});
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
    const bool starts_with_a_finding =
        next != cards.end() && next->finding != nullptr &&
        (!recording.budget || gives_wrong_results(*next) || next->finding == first_fix(recording));
    if (recording.budget && !starts_with_a_finding) {
        things.push_back(first_advice(recording));
        if (next != cards.end() && next->held && next->held->part == recording.budget->bottleneck)
            things.back() += " That saves " + gain_in_words(recording, *next++) + '.';
    }
    for (; next != cards.end() && things.size() < most_things; ++next)
        things.push_back((things.empty() ? "First, " : "Then ") + thing_to_do(recording, *next));
    return things;
}

}  // namespace pinscope::report
