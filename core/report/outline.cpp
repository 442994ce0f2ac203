#include "core/report/outline.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/error.hpp"
#include "core/base/names.hpp"
#include "core/base/text.hpp"

namespace pinscope::report {
namespace {

struct NamedSection {
    std::string_view name;
    Section section;
};

constexpr std::array<NamedSection, 6> named_sections{{{"summary", Section::summary},
                                                      {"steps", Section::steps},
                                                      {"findings", Section::findings},
                                                      {"charts", Section::charts},
                                                      {"tables", Section::tables},
                                                      {"notes", Section::notes}}};

std::span<const Outline::Block> blocks_of(const Outline& outline, std::size_t part) {
    const std::size_t end =
        part + 1 < outline.parts.size() ? outline.parts[part + 1].first_block : outline.blocks.size();
    return std::span(outline.blocks).first(end).subspan(outline.parts[part].first_block);
}

}  // namespace

std::string_view name(Section section) {
    return named_sections.at(static_cast<std::size_t>(section)).name;
}

std::set<Section> parse_sections(std::string_view text) {
    std::set<Section> sections;
    for (const auto word : split(text, ','))
        sections.insert(find_by_name(named_sections, trim(word), "section").section);
    return sections;
}

void Outline::table(const std::string& caption, Table rows, std::size_t most_rows, std::size_t left_out) {
    if (rows.rows.empty()) return;
    if (!caption.empty()) heading(caption);
    left_out += rows.rows.size() - std::min(rows.rows.size(), most_rows);
    rows.rows.resize(std::min(rows.rows.size(), most_rows));
    blocks.emplace_back(std::move(rows));
    if (left_out > 0)
        say(fmt::format("{} in the JSON report.", counted(left_out, "more row is", "more rows are")),
            Tone::aside);
}

std::set<Section> Outline::sections() const {
    std::set<Section> found;
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (parts[part].section && !blocks_of(*this, part).empty()) found.insert(*parts[part].section);
    }
    return found;
}

Outline tailored(const Outline& whole, const Tailoring& wanted) {
    Outline made{.title = trim(wanted.title).empty() ? whole.title : wanted.title,
                 .file_stem = whole.file_stem};
    for (const auto line : split(wanted.note, '\n')) made.say(std::string(trim(line)), Tone::note);
    const auto is_wanted = [&](const Outline::Part& part) {
        return !part.section || !wanted.sections || wanted.sections->contains(*part.section);
    };
    const auto summary = std::ranges::find(whole.parts, Section::summary, &Outline::Part::section);
    // A page of its own is for what follows a first page.
    const bool has_pages = summary != whole.parts.end() && is_wanted(*summary);
    bool starts_page = false;
    std::string appendix;
    for (std::size_t at = 0; at < whole.parts.size(); ++at) {
        const Outline::Part& part = whole.parts[at];
        starts_page = starts_page || part.starts_page;
        if (!part.opens.empty()) appendix = part.opens;
        if (!is_wanted(part) || blocks_of(whole, at).empty()) continue;
        made.begin(part.section, std::exchange(starts_page, false) && has_pages);
        if (!appendix.empty()) made.heading(std::exchange(appendix, {}), 1);
        std::ranges::copy(blocks_of(whole, at), std::back_inserter(made.blocks));
    }
    return made;
}

}  // namespace pinscope::report
