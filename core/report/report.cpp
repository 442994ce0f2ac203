#include "core/report/report.hpp"

#include "core/base/file.hpp"
#include "core/base/names.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "core/report/outlines.hpp"

namespace pinscope::report {
namespace {

using analysis::Analysis;
using analysis::Comparison;

template <std::string (*render)(const Outline&)>
constexpr Format for_people(std::string_view name, std::string_view extension) {
    return {name, extension, [](const Analysis& it) { return render(outline_of(it)); },
            [](const Comparison& it) { return render(outline_of(it)); }, render};
}

std::string both_timelines(const Comparison& comparison) {
    return as_perfetto({{"before: ", &comparison.before}, {"after: ", &comparison.after}});
}

// The first ending that fits a file's name decides.
constexpr std::array<Format, 7> all{
    {for_people<as_text>("text", ".txt"),
     for_people<as_html>("html", ".html"),
     for_people<as_pdf>("pdf", ".pdf"),
     for_people<as_markdown>("md", ".md"),
     {"csv", ".csv", as_csv, as_csv},
     {"perfetto", ".perfetto.json", [](const Analysis& it) { return as_perfetto({{"", &it}}); },
      both_timelines},
     {"json", ".json", as_json, as_json}}};

std::string ending_of(const std::filesystem::path& path) {
    return lower(path.extension().native());
}

/// One slip of the shell's completion away from a report's name.
bool is_source_code(const std::filesystem::path& path) {
    constexpr std::array endings{".py", ".ipynb", ".cu", ".cuh", ".ptx", ".c",
                                 ".cc", ".cpp",   ".h",  ".hpp", ".sh"};
    std::error_code problem;
    return std::ranges::count(endings, ending_of(path)) > 0 && std::filesystem::exists(path, problem);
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
    if (ending == ".png" || ending == ".svg" || ending == ".pinscope")
        throw InputError("a report cannot be a " + ending +
                         " file: end its name with .txt, .html, .pdf, .md, .csv or .json");
    return all.front();
}

std::string as_text(const Analysis& analysis) {
    return as_text(outline_of(analysis));
}

void write(const std::filesystem::path& path, std::string_view content,
           std::span<const std::filesystem::path> inputs) {
    const auto is_target = [&](const auto& input) {
        std::error_code problem;
        return std::filesystem::equivalent(input, path, problem);
    };
    if (format::is_pinscope_file(path) || std::ranges::any_of(inputs, is_target)) {
        throw InputError(path.string() +
                         " holds measurements, and a report would replace them: choose another name");
    }
    if (is_source_code(path))
        throw InputError(path.string() +
                         " is source code, and a report would replace it: choose another name");
    replace_file(path, content);
}

}  // namespace pinscope::report
