#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/format/pinscope_file.hpp"
#include "core/report/report.hpp"

namespace pinscope::cli {

int run_report(const ReportOptions& options) {
    const auto& format = options.format ? report::format_named(*options.format)
                                        : report::format_for(options.output.value_or(""));
    const bool to_file = options.output && *options.output != "-";
    const std::string text =
        format.render(analysis::analyse(format::load({options.files.begin(), options.files.end()})));
    to_file ? report::write(*options.output, text) : print(text);
    return exit_status::done;
}

}  // namespace pinscope::cli
