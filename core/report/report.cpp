#include "core/report/report.hpp"

#include "core/base/file.hpp"
#include "core/base/names.hpp"
#include "core/io/native/overwriting.hpp"
#include "core/report/outlines.hpp"

namespace pinscope::report {
namespace {

using analysis::Analysis;
using analysis::Comparison;

template <std::string (*render)(const Outline&)>
constexpr Format for_people(std::string_view name, std::string_view extension) {
    return {name, extension, [](const Analysis& it) { return render(tailored(outline_of(it))); },
            [](const Comparison& it) { return render(tailored(outline_of(it))); }, render};
}

std::string both_timelines(const Comparison& comparison) {
    return as_perfetto({{"before: ", &comparison.before}, {"after: ", &comparison.after}});
}

// The first ending that fits a file's name decides.
constexpr std::array<Format, 8> all{
    {for_people<as_text>("text", ".txt"),
     for_people<as_html>("html", ".html"),
     for_people<as_pdf>("pdf", ".pdf"),
     for_people<as_markdown>("md", ".md"),
     for_people<as_svg>("svg", ".svg"),
     {"csv", ".csv", as_csv, as_csv},
     {"perfetto", ".perfetto.json", [](const Analysis& it) { return as_perfetto({{"", &it}}); },
      both_timelines},
     {"json", ".json", as_json, as_json}}};

std::string ending_of(const std::filesystem::path& path) {
    return lower(path.extension().native());
}

}  // namespace

std::span<const Format> formats() {
    return all;
}

const Format& format_named(std::string_view name) {
    return find_by_name(all, name, "format");
}

const Format& format_for(std::string_view path) {
    for (const Format& format : all) {
        if (lower(path).ends_with(format.extension)) return format;
    }
    const std::string ending = ending_of(path);
    if (ending == ".htm") return format_named("html");
    if (ending == ".png" || ending == ".pinscope")
        throw InputError("a report cannot be a " + ending +
                         " file: end its name with .txt, .html, .pdf, .md, .svg, .csv or .json");
    return all.front();
}

std::string as_text(const Analysis& analysis) {
    return as_text(tailored(outline_of(analysis)));
}

std::string render(const Format& format, const Outline& whole, const Tailoring& wanted) {
    const auto held = whole.sections();
    if (wanted.sections && !held.empty() &&
        std::ranges::none_of(held, [&](Section it) { return wanted.sections->contains(it); })) {
        std::vector<std::string> names;
        names.reserve(held.size());
        for (const Section section : held) names.emplace_back(name(section));
        throw InputError("this report has none of those sections: choose from " + join(names, ", "));
    }
    // Text has no title of its own, so that a terminal shows the answer first.
    const bool lacks_title = format.name == "text" && !trim(wanted.title).empty();
    return (lacks_title ? paragraph(wanted.title) + '\n' : "") +
           format.render_outline(tailored(whole, wanted));
}

void write(const std::filesystem::path& path, std::string_view content,
           std::span<const std::filesystem::path> inputs) {
    format::require_overwritable(path, format::Output::report, inputs);
    replace_file(path, content);
}

}  // namespace pinscope::report
