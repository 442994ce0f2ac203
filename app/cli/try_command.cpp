#include <sys/stat.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/text.hpp"
#include "core/boost/trial_report.hpp"
#include "core/io/native/overwriting.hpp"

namespace pinscope::cli {
namespace {

void require_format(std::string_view name) {
    constexpr std::array<std::string_view, 5> formats{"text", "json", "md", "html", "pdf"};
    if (std::ranges::count(formats, lower(name)) == 0)
        throw InputError("a trial's report cannot be " + std::string(name) +
                         ": choose text, json, md, html or pdf");
}

/// Before the runs, which may take hours.
void require_deliverable(const ReportOptions& options, const report::Format& format) {
    require_format(format.name);
    if (!options.output || *options.output == "-") return;
    const std::filesystem::path path = std::filesystem::absolute(*options.output);
    std::error_code problem;
    if (!std::filesystem::is_directory(path, problem))
        format::require_overwritable(
            path, format::Output::report,
            std::vector<std::filesystem::path>(options.files.begin(), options.files.end()));
    if (!std::filesystem::exists(path, problem) && access(path.parent_path().c_str(), W_OK) != 0)
        throw InputError("cannot write " + *options.output + ": " + describe_errno(errno));
}

}  // namespace

int run_try(const TryOptions& options) {
    struct stat input{};
    fstat(STDIN_FILENO, &input);
    const boost::TrialPlan plan{.command = {.arguments = options.program.all(), .folder = options.folder},
                                .boost = options.tuning.parse(),
                                .rounds = options.rounds,
                                .predicts = !options.predicts_nothing,
                                .input = S_ISREG(input.st_mode) ? STDIN_FILENO : -1};
    plan.check();
    ReportOptions wanted = options.report;
    wanted.files = plan.command.arguments;
    if (wanted.format) require_format(*wanted.format);
    const report::Format& format = format_of(wanted);
    const auto tailoring = tailoring_for(format, wanted.tailoring);
    require_deliverable(wanted, format);

    say(plan.warning());
    if (S_ISFIFO(input.st_mode))
        say("A pipe can be read only once, so the runs get no input. A file after < serves all.");
    const StopSignals signals;
    const boost::Trial trial = [&] {
        const ProgressLine line;
        return remote::run_trial(
            options.target, terminal_watch(), plan,
            {.progress = [&](int /*runs*/, const std::string& words) { line.show(words); },
             .should_cancel = [] { return StopSignals::received() != 0; }});
    }();
    const report::Outline outline = boost::outline_of(trial);
    deliver(wanted,
            format.render_outline != nullptr ? report::render(format, outline, tailoring) : as_json(trial),
            outline.file_stem);
    if (!trial.why_cut_short.empty()) throw GpuError(trial.why_cut_short);
    if (trial.was_cancelled) return 128 + StopSignals::received();
    if (!options.target.is_local() && trial.gain()) say_how_to_run_there(options.target, options.folder);
    if (trial.failure && (wanted.output || format.name != "text")) say(describe_failure(trial));
    return trial.failure ? exit_status::found_something : exit_status::done;
}

}  // namespace pinscope::cli
