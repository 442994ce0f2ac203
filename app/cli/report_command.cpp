#include <unistd.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/error.hpp"
#include "core/io/import/open.hpp"
#include "core/report/report.hpp"

namespace pinscope::cli {

analysis::Analysis analyse_files(const std::vector<std::string>& files) {
    return analysis::analyse(import::open({files.begin(), files.end()}));
}

void require_one_standard_input(const std::string& before, const std::vector<std::string>& after) {
    if (before == "-" && std::ranges::count(after, "-") > 0)
        throw InputError("standard input can be read once only: name a file for the other");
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
    deliver(options, format.render(analyse_files(options.files)));
    return exit_status::done;
}

int run_compare(const ReportOptions& options) {
    require_one_standard_input(options.files.at(0), {options.files.at(1)});
    const auto& format = format_of(options);
    deliver(options, format.render_comparison(analysis::compare(analyse_files({options.files.at(0)}),
                                                                analyse_files({options.files.at(1)}))));
    return exit_status::done;
}

}  // namespace pinscope::cli
