#include <unistd.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/error.hpp"
#include "core/base/heap.hpp"
#include "core/base/text.hpp"
#include "core/io/import/open.hpp"
#include "core/report/outlines.hpp"
#include "core/report/report.hpp"

namespace pinscope::cli {
namespace {

analysis::Analysis open_and_analyse(const std::vector<std::string>& files, const PartOptions& part) {
    analysis::Narrowing narrowing{.range = part.range, .findings = part.findings};
    if (part.steps) narrowing.steps = analysis::Narrowing::StepNumbers::parse(*part.steps);
    const format::Document document = import::open({files.begin(), files.end()});
    try {
        return analysis::analyse(document, narrowing);
    } catch (const InputError& error) {
        throw InputError(files.front() + ": " + error.what());
    }
}

void keep_picked_points(analysis::Analysis& analysed, const ReportOptions& options) {
    if (!options.kernels && !options.modes && !options.sizes) return;
    if (analysed.labs.empty())
        throw InputError(options.files.front() +
                         " is a program's trace: --kernel, --mode and --size pick a lab run's points");
    const auto modes = lab::parse_modes(options.modes.value_or("all"));
    const auto sizes = options.sizes ? lab::parse_sizes(*options.sizes) : std::vector<Bytes>();
    // The file may have sizes between a range's own steps.
    const bool is_range = options.sizes && contains(*options.sizes, "..") && !contains(*options.sizes, ",");
    const std::string kernels = lower(options.kernels.value_or("all"));
    const std::string held = join_as_prose(analysed.labs.front().kernels);
    analysis::keep_points(analysed, [&](const lab::Case& point) {
        const auto is_named = [&](std::string_view name) {
            return trim(name) == "all" || trim(name) == lower(point.kernel);
        };
        const bool has_size = is_range ? point.size >= sizes.front() && point.size <= sizes.back()
                                       : sizes.empty() || std::ranges::count(sizes, point.size) > 0;
        return std::ranges::any_of(split(kernels, ','), is_named) &&
               std::ranges::count(modes, point.mode) > 0 && has_size;
    });
    if (std::ranges::all_of(analysed.labs, [](const auto& lab) { return lab.rows.empty(); }))
        throw InputError(options.files.front() + " has none of these points. Its kernels are " + held);
}

bool is_a_folder(const std::optional<std::string>& output) {
    std::error_code problem;
    return output && *output != "-" && std::filesystem::is_directory(*output, problem);
}

}  // namespace

report::Tailoring tailoring_for(const report::Format& format, const TailoringOptions& options) {
    if (format.render_outline == nullptr && (options.title || options.note || options.sections))
        throw InputError(
            std::string(format.name) +
            " always holds everything: --title, --note and --sections are for text, md, html, pdf and svg");
    return {options.title.value_or(""), options.note.value_or(""),
            options.sections ? std::optional(report::parse_sections(*options.sections)) : std::nullopt};
}

analysis::Analysis analyse_files(const std::vector<std::string>& files, const PartOptions& part) {
    reuse_freed_memory();
    return open_and_analyse(files, part);
}

TwoRuns analyse_side_by_side(const std::string& before, const std::vector<std::string>& after,
                             const PartOptions& part) {
    if (before == "-" && std::ranges::count(after, "-") > 0)
        throw InputError("standard input can be read once only: name a file for the other");
    reuse_freed_memory();  // Not safe once the other thread runs.
    auto earlier = std::async(std::launch::async, open_and_analyse, std::vector{before}, part);
    return {std::move(earlier), open_and_analyse(after, part)};
}

const report::Format& format_of(const ReportOptions& options) {
    if (!options.format && is_a_folder(options.output)) return report::format_named("html");
    const auto& format = options.format ? report::format_named(*options.format)
                                        : report::format_for(options.output.value_or(""));
    if (format.name == "pdf" && !options.output && isatty(STDOUT_FILENO) != 0)
        throw InputError("a PDF is not for the terminal: name a file with -o");
    return format;
}

void deliver(const ReportOptions& options, std::string_view content, const std::string& file_stem) {
    if (!options.output || *options.output == "-") return print(content);
    std::filesystem::path path = *options.output;
    const bool is_suggested = is_a_folder(options.output);
    if (is_suggested) path /= file_stem + std::string(format_of(options).extension);
    report::write(path, content,
                  std::vector<std::filesystem::path>(options.files.begin(), options.files.end()));
    if (is_suggested) say("wrote " + path.string());
}

int run_report(const ReportOptions& options) {
    const auto& format = format_of(options);
    const auto tailoring = tailoring_for(format, options.tailoring);
    auto analysed = analyse_files(options.files, options.part);
    keep_picked_points(analysed, options);
    const report::Detail detail{
        .all = options.shows_all, .stacks = options.shows_stacks, .brief = options.is_brief};
    deliver(options,
            format.render_outline != nullptr
                ? report::render(format, report::outline_of(analysed, detail), tailoring)
                : format.render(analysed),
            report::file_stem_of(analysed));
    return exit_status::done;
}

int run_compare(const ReportOptions& options) {
    const auto& format = format_of(options);
    const auto tailoring = tailoring_for(format, options.tailoring);
    auto [before, after] = analyse_side_by_side(options.files.at(0), {options.files.at(1)}, options.part);
    const auto comparison = analysis::compare(before.get(), std::move(after));
    const report::Outline outline = report::outline_of(comparison);
    deliver(options,
            format.render_outline != nullptr ? report::render(format, outline, tailoring)
                                             : format.render_comparison(comparison),
            outline.file_stem);
    return exit_status::done;
}

}  // namespace pinscope::cli
