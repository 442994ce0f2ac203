#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/report/outlines.hpp"
#include "core/report/wording.hpp"

namespace pinscope::report {
namespace {

/// More are not read.
constexpr std::size_t most_notes_shown = 4;

/// A note, and the lines of the others of its kind.
struct NoteGroup {
    std::string_view id;
    std::string text;
    std::vector<trace::Id<trace::Site>> likewise{};
};

std::vector<NoteGroup> notes_of(const analysis::RecordingAnalysis& recording, bool keeps_apart) {
    std::vector<NoteGroup> groups;
    groups.reserve(recording.limits.size());
    // What the recording cannot show bears on all the rest.
    for (const auto& limit : recording.limits) groups.push_back({limit.id, limit.text});
    for (const analysis::Note& note : recording.findings.notes) {
        const auto same = keeps_apart ? groups.end() : std::ranges::find(groups, note.id, &NoteGroup::id);
        if (same != groups.end()) {
            same->likewise.push_back(note.site);
        } else {
            const std::string text = words_of(recording.trace(), note);
            groups.push_back({note.id, note.site ? recording.label(note.site) + ": " + text : text});
        }
    }
    return groups;
}

}  // namespace

void add_remarks(Outline& outline, const analysis::RecordingAnalysis& recording, Detail detail) {
    auto groups = notes_of(recording, detail.all);
    if (!detail.all && groups.size() > most_notes_shown) groups.resize(most_notes_shown);
    Outline::List remarks;
    for (const auto& [id, text, likewise] : groups)
        remarks.items.push_back(likewise.empty() ? text
                                                 : fmt::format("{} Likewise at {}.", text,
                                                               some_lines(recording.trace(), likewise)));
    if (const auto rest = recording.limits.size() + recording.findings.notes.size() - groups.size(); rest > 0)
        remarks.items.push_back(fmt::format("`pinscope report --all` shows {} in full.",
                                            counted(rest, "more note", "more notes")));

    std::map<std::string, std::vector<std::string>> by_reason;
    for (const auto& check : recording.findings.not_evaluated)
        by_reason[words_of(recording.trace(), check.why)].push_back(check.id);
    for (const auto& [why, ids] : by_reason)
        remarks.items.push_back(fmt::format("Not evaluated: {}, because {}.", join_as_prose(ids), why));
    if (!recording.sites.empty()) remarks.items.push_back(recording.subject->costs.basis());
    if (recording.cost) remarks.items.push_back(recording.cost->describe());
    if (remarks.items.empty()) return;
    outline.heading("Notes");
    outline.blocks.emplace_back(std::move(remarks));
}

}  // namespace pinscope::report
