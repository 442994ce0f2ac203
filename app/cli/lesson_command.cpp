#include <fmt/core.h>
#include <unistd.h>

#include <charconv>
#include <iostream>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/lesson/library.hpp"
#include "core/lesson/live_run.hpp"
#include "core/lesson/steps.hpp"
#include "core/report/report.hpp"

namespace pinscope::cli {
namespace {

void list_lessons() {
    const lesson::Library all = lesson::library();
    report::Table table{
        .columns = {{"lesson", report::Table::Align::left}, {"", report::Table::Align::left}}};
    for (const auto& each : all.lessons) table.rows.push_back({each.name, each.question});
    print(table.as_text());
    for (const auto& problem : all.problems) say(problem);
}

lesson::Results results_of(const lesson::Lesson& played, const LessonOptions& options) {
    if (played.run_step() == played.steps.size()) return {};
    if (options.recorded) return lesson::recorded_results(played);
    try {
        const StopSignals signals;
        return remote::run_live(
            options.target, terminal_watch(), played,
            {.language = options.pycuda ? lesson::Language::pycuda : lesson::Language::cpp,
             .saves_recording = options.save_recording,
             .tell = say,
             .should_cancel = [] { return StopSignals::received() != 0; }});
    } catch (const GpuError& error) {
        if (options.live || options.save_recording || !options.target.is_local()) throw;
        if (played.file("recorded").empty())
            throw GpuError(played.name + " has no recording to play, and cannot run here: " + error.what());
        say(std::string("playing the recording, since it cannot run here: ") + error.what());
        return lesson::recorded_results(played);
    }
}

/// None at the end of the input.
std::optional<std::string> ask(std::string_view prompt) {
    std::cerr << '\n' << prompt << std::flush;
    std::string answer;
    return std::getline(std::cin, answer) ? std::optional(answer) : std::nullopt;
}

std::optional<std::size_t> ask_for_guess(std::size_t choices) {
    while (const auto answer = ask(fmt::format("Your guess, 1 to {}: ", choices))) {
        const auto digits = trim(*answer);
        std::size_t number = 0;
        std::from_chars(digits.begin(), digits.end(), number);
        if (number >= 1 && number <= choices) return number - 1;
    }
    return std::nullopt;
}

void play(const lesson::Lesson& played, const LessonOptions& options) {
    std::optional<lesson::Results> results;
    std::optional<std::size_t> guess;
    print(report::paragraph(played.question));
    for (std::size_t step = 0; step < played.steps.size(); ++step) {
        if (step == played.run_step()) results = results_of(played, options);
        report::Outline outline = lesson::outline_of(played, step, results ? &*results : nullptr, guess);
        const auto choices = lesson::choices_of(played, played.steps[step]);
        for (const auto& choice : choices) outline.say(choice);
        print('\n' + report::as_text(outline));
        if (!choices.empty()) {
            guess = ask_for_guess(choices.size());
        } else if (step + 1 < played.steps.size()) {
            ask("Press Enter to go on. ");
        }
    }
}

void write_handout(const lesson::Lesson& played, const LessonOptions& options) {
    const report::Format& format = format_of(options.report);
    if (format.render_outline == nullptr) throw InputError("a lesson exports as text, md, html, pdf or svg");
    report::Tailoring tailoring = tailoring_for(format, options.report.tailoring);
    if (tailoring.title.empty()) tailoring.title = played.question;
    const report::Outline handout = lesson::handout(played, results_of(played, options));
    deliver(options.report, report::render(format, handout, tailoring), handout.file_stem);
}

}  // namespace

int run_lesson(const LessonOptions& options) {
    if (!options.name) {
        list_lessons();
        return exit_status::done;
    }
    const lesson::Lesson played = lesson::find(*options.name);
    const bool is_interactive = isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
    try {
        is_interactive && !options.report.output && !options.report.format ? play(played, options)
                                                                           : write_handout(played, options);
    } catch (const Cancelled&) {
        return 128 + StopSignals::received();
    }
    return exit_status::done;
}

}  // namespace pinscope::cli
