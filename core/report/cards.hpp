#pragma once

#include "core/advice/bottleneck_advice.hpp"
#include "core/report/outline.hpp"

// What can be done about a recording: its findings, and what holds it up and is no finding.
namespace pinscope::report {

struct Card {
    std::string title;  ///< "pageable-transfer at train.py:12".
    std::string gain;   ///< "saves 44.0 ms in all"; empty if none is known.
    trace::Id<trace::Site> site;
    trace::Id<trace::Stack> stack;
    // It has one of these. The finding is the recording's.
    const analysis::Finding* finding = nullptr;
    std::optional<advice::BottleneckAdvice> held{};
};

/// In the order in which to take them.
std::vector<Card> cards_of(const analysis::RecordingAnalysis& recording);
/// What is wrong, in a sentence.
std::string cause_of(const analysis::RecordingAnalysis& recording, const Card& card);
/// What follows its cause: its data path and evidence if it is a finding, and its fix.
void add_card_body(Outline& outline, const analysis::RecordingAnalysis& recording, const Card& card);

/// The first three things to do, each with its gain.
std::vector<std::string> things_to_do(const analysis::RecordingAnalysis& recording);

}  // namespace pinscope::report
