#include <unistd.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/error.hpp"
#include "core/base/heap.hpp"
#include "core/io/import/open.hpp"
#include "core/report/outlines.hpp"
#include "core/report/report.hpp"

namespace pinscope::cli {
namespace {

analysis::Analysis open_and_analyse(const std::vector<std::string>& files, const PartOptions& part) {
    analysis::Narrowing narrowing{.range = part.range};
    if (part.steps) narrowing.steps = analysis::Narrowing::StepNumbers::parse(*part.steps);
    const format::Document document = import::open({files.begin(), files.end()});
    try {
        return analysis::analyse(document, narrowing);
    } catch (const InputError& error) {
        throw InputError(files.front() + ": " + error.what());
    }
}

}  // namespace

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
    const auto& format = options.format ? report::format_named(*options.format)
                                        : report::format_for(options.output.value_or(""));
    if (format.name == "pdf" && !options.output && isatty(STDOUT_FILENO) != 0)
        throw InputError("a PDF is not for the terminal: name a file with -o");
    return format;
}

void deliver(const ReportOptions& options, std::string_view content) {
    const std::vector<std::filesystem::path> inputs(options.files.begin(), options.files.end());
    options.output && *options.output != "-" ? report::write(*options.output, content, inputs)
                                             : print(content);
}

int run_report(const ReportOptions& options) {
    const auto& format = format_of(options);
    const auto analysed = analyse_files(options.files, options.part);
    // The formats that programs read always hold everything.
    const report::Detail detail{.all = options.shows_all, .stacks = options.shows_stacks};
    deliver(options, format.render_outline != nullptr
                         ? format.render_outline(report::outline_of(analysed, detail))
                         : format.render(analysed));
    return exit_status::done;
}

int run_compare(const ReportOptions& options) {
    const auto& format = format_of(options);
    auto [before, after] = analyse_side_by_side(options.files.at(0), {options.files.at(1)}, options.part);
    deliver(options, format.render_comparison(analysis::compare(before.get(), std::move(after))));
    return exit_status::done;
}

}  // namespace pinscope::cli
