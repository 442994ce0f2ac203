#include "core/report/advice_report.hpp"

#include <fmt/format.h>

#include "core/advice/names.hpp"
#include "core/report/wording.hpp"

namespace pinscope::report {
namespace {

/// The functions in the advice that stand for the user's own.
std::vector<std::string> stand_ins_in(std::span<const advice::Fix> fixes) {
    constexpr std::array<std::string_view, 15> usual{
        "fill",   "compute", "use",   "look_at", "produce", "pieces", "pixels",     "factor",
        "change", "changes", "train", "read",    "path_of", "check",  "compute_one"};
    std::vector<std::string> found;
    for (const advice::Fix& fix : fixes) {
        for (const auto name : advice::names_in(fix.piece->code)) {
            const bool stands_in = name.starts_with("your_") || std::ranges::count(usual, name) > 0;
            if (stands_in && contains(fix.piece->code, std::string(name) + '(') &&
                std::ranges::count(found, name) == 0)
                found.emplace_back(name);
        }
    }
    return found;
}

/// Only so far back is it still in sight.
bool is_shown(const Outline& outline, const advice::Fix& fix) {
    constexpr std::size_t blocks_in_sight = 30;
    const auto recent = std::span(outline.blocks).last(std::min(outline.blocks.size(), blocks_in_sight));
    return std::ranges::adjacent_find(recent, [&](const Outline::Block& first, const Outline::Block& second) {
               const auto* words = std::get_if<Outline::Paragraph>(&first);
               const auto* code = std::get_if<Outline::Code>(&second);
               return words != nullptr && code != nullptr && words->text.ends_with(": " + fix.words) &&
                      code->text == fix.piece->code;
           }) != recent.end();
}

}  // namespace

advice::FindingAdvice worded_advice(const analysis::RecordingAnalysis& recording,
                                    const analysis::Finding& finding) {
    auto chosen = advice::advice_for(*recording.subject, finding);
    if (chosen.fixes.empty()) return chosen;
    advice::Fix& first = chosen.fixes.front();
    const auto* frame = recording.trace().code.frames.find(chosen.library_frame);
    std::vector<std::string> parts;
    if (first.library->framework != finding.framework) {
        parts.push_back(fmt::format("{} does not do this by itself, so look in the native code under it.",
                                    trace::name(finding.framework)));
    } else if (frame != nullptr && frame->owner == trace::Owner::library && !first.knows_the_library) {
        parts.emplace_back(
            "A library makes this call, and pinscope knows no setting of it for this. If you cannot hand it "
            "data "
            "that is pinned or on the GPU already, the change belongs in that library.");
    }
    if (auto detail = words_of(recording.trace(), finding).detail; !detail.empty())
        parts.push_back(std::move(detail));
    parts.push_back(first.words);
    first.words = join(parts, " ");
    return chosen;
}

std::string made_by(trace::Frame frame) {
    // A template's arguments can fill lines.
    if (!frame.is_python()) frame.function = frame.function.substr(0, frame.function.find('<'));
    return "The call is made for you, by " + frame.label() + '.';
}

void add_fixes(Outline& outline, std::span<const advice::Fix> fixes) {
    const advice::Fix* last = nullptr;
    std::vector<advice::Fix> fresh;
    for (const advice::Fix& fix : fixes) {
        std::string lead = "Fix, in " + fix.library->name;
        if (last != nullptr) lead = last->piece->is_preferred ? "Otherwise" : "Also";
        last = &fix;
        if (is_shown(outline, fix)) {
            outline.say(lead + ": as above.");
            continue;
        }
        outline.say(lead + ": " + fix.words);
        if (!fix.piece->code.empty()) outline.blocks.emplace_back(Outline::Code{fix.piece->code, true});
        fresh.push_back(fix);
    }
    if (const auto names = stand_ins_in(fresh); !names.empty())
        outline.say(fmt::format("There, {} {} for your own code. Use the sizes and types of your own data.",
                                join_as_prose(names), names.size() == 1 ? "stands" : "stand"),
                    Tone::aside);
}

std::string where_it_is_held(const analysis::RecordingAnalysis& recording,
                             const advice::BottleneckAdvice& held) {
    const std::string at = held.site ? " at " + recording.label(held.site) : "";
    if (held.part == analysis::Part::launches)
        return fmt::format("Launching work takes {}{}{}.", format_duration(held.time),
                           held.site ? ", with the most launches" : "", at);
    if (held.range)
        return fmt::format("The GPU idles for {} in the range '{}'.", format_duration(held.time),
                           recording.trace().text(held.range));
    const auto* frame = recording.trace().code.frames.find(held.library_frame);
    return fmt::format("The GPU idles for {}{}{}.", format_duration(held.time), at,
                       frame != nullptr ? ", inside " + frame->label() : "");
}

}  // namespace pinscope::report
