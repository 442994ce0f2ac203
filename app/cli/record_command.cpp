#include <fmt/format.h>

#include <csignal>
#include <cstdio>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/error.hpp"
#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "core/lab/client/calibration.hpp"
#include "core/model/losses.hpp"
#include "core/recorder/job/stand_in.hpp"
#include "core/report/report.hpp"

namespace pinscope::cli {
namespace {

/// On standard error, since standard output is the program's. False if there is none to give.
bool print_summary(const std::vector<std::filesystem::path>& files) {
    if (std::error_code problem; files.empty() || !std::filesystem::is_regular_file(files.front(), problem))
        return false;
    try {
        std::fputs(('\n' + report::as_text(analysis::analyse(format::load(files))) + '\n').c_str(), stderr);
        return true;
    } catch (const std::exception& error) {
        say(std::string("there is no summary: ") + error.what());
        return false;
    }
}

void say_losses(const record::LiveTotals& totals, const record::Options& asked) {
    if (asked.capture.kind != trace::CaptureTrigger::Kind::none && !totals.has_stretch)
        say(asked.capture.describe_silence(asked.delay > Nanos::zero() || asked.duration));
    if (totals.lost_records > 0) say(trace::describe_lost_records(totals.lost_records));
    if (totals.sudden_ends > 0) say(trace::describe_sudden_ends(totals.sudden_ends));
}

void say_saved(const std::vector<std::filesystem::path>& files) {
    constexpr std::size_t most_listed = 8;
    if (files.size() > most_listed)
        return say(fmt::format("saved {} files, from {} to {}", files.size(), files.front().string(),
                               files.back().string()));
    for (const auto& file : files) {
        if (std::error_code problem; std::filesystem::is_regular_file(file, problem))
            say("saved " + file.string());
    }
}

void tell_result(const record::Recorder& session, const record::Options& asked, bool is_quiet) {
    if ((is_quiet || !print_summary(session.files())) && !session.files().empty())
        say_losses(session.totals(), asked);
    say_saved(session.files());
}

/// SIGUSR1 and SIGUSR2, under `--capture signal`.
class Orders {
public:
    explicit Orders(const record::Options& asked)
        : are_taken_(asked.capture.kind == trace::CaptureTrigger::Kind::signal) {}

    [[nodiscard]] bool are_taken() const { return are_taken_; }
    void announce() const {
        if (are_taken_)
            say(fmt::format("`kill -USR1 {0}` starts recording, and `kill -USR2 {0}` pauses it", getpid()));
    }
    void follow(record::Recorder& session, bool is_on) {
        if (std::exchange(is_on_, is_on) == is_on) return;
        session.set_capturing(is_on);
        say(is_on ? "recording" : "paused");
    }

private:
    bool are_taken_;
    bool is_on_ = false;
};

ExitStatus record_standing_in(const record::Options& asked, bool is_quiet) {
    std::optional<record::StandIn> stand_in;
    Orders orders(asked);
    const auto tick = [&](record::Recorder& session) {
        orders.follow(session, stand_in->is_ordered_on());
        return !stand_in->was_asked_to_stop();
    };
    const auto started = [&](pid_t program) {
        stand_in->begin(program);
        orders.announce();
    };
    record::Session session(
        asked,
        {.tell = say,
         .tick = tick,
         .prepare = [&](Command& program) { stand_in.emplace(program, orders.are_taken()); },
         .started = started,
         .should_give_up = [&] { return stand_in->was_asked_to_stop() && stand_in->has_program_ended(); }});
    session.record();
    stand_in->allow_exit();
    tell_result(session, asked, is_quiet);
    return session.wait();
}

ExitStatus record_elsewhere(const remote::Target& target, record::Options asked, bool is_quiet) {
    // It writes to a pipe there, where Python would hold back what it prints to a terminal at once.
    if (isatty(STDOUT_FILENO) != 0) asked.command.environment["PYTHONUNBUFFERED"] = "1";
    const HeldSignals signals;
    Orders orders(asked);
    int stop = 0;
    const auto tick = [&](record::Recorder& session) {
        while (const int signal = signals.take()) {
            const bool is_users = signal == SIGUSR1 || signal == SIGUSR2;
            if (is_users && orders.are_taken()) {
                orders.follow(session, signal == SIGUSR1);
            } else {
                session.send(signal);
            }
            if (!is_users) stop = signal;
        }
        return stop == 0;
    };
    const auto is_stopped = [&] { return (stop = stop != 0 ? stop : signals.take()) != 0; };
    try {
        const auto session =
            remote::start_recording(target, {.tell = say, .should_cancel = is_stopped, .has_terminal = true},
                                    asked, {.tell = say, .tick = tick, .should_give_up = is_stopped});
        orders.announce();
        session->record();
        tell_result(*session, asked, is_quiet);
        if (!is_quiet) say_how_to_run_there(target, asked.command.folder);
        return session->wait();
    } catch (const Cancelled&) {
        return {.signal = stop};
    }
}

}  // namespace

void say_how_to_run_there(const remote::Target& target, const std::string& folder) {
    std::vector<std::string> words{"--host", target.host};
    if (!target.via.empty()) words.insert(words.end(), {"--via", target.via});
    if (!folder.empty()) words.insert(words.end(), {"--folder", folder});
    say(fmt::format("that ran on {}: give `record` and `try` {} again. `boost` must be installed there",
                    target.host, as_shell_words(words)));
}

int run_record(const RecordOptions& options) {
    record::Options asked = options.session;
    asked.command.arguments = options.program.all();
    if (options.capture)
        asked.capture = trace::CaptureTrigger::parse(options.capture->empty() ? " " : *options.capture);
    asked.delay = parse_duration(options.delay);
    if (options.duration) asked.duration = parse_duration(*options.duration);
    if (asked.duration == Nanos::zero()) throw InputError("a duration of 0 would record nothing");
    asked.command.folder = options.folder;

    const ExitStatus status = options.target.is_local()
                                  ? record_standing_in(asked, options.is_quiet)
                                  : record_elsewhere(options.target, asked, options.is_quiet);
    if (status.signal != 0) record::end_by(status.signal);
    return status.code;
}

int run_calibrate(int device) {
    const StopSignals signals;
    const auto run = sweep::calibrate({.device = device}, true, [] { return StopSignals::received() != 0; });
    if (!run) return 128 + StopSignals::received();
    print(report::as_text(analysis::analyse(format::Document{.runs = {*run}})));
    return exit_status::done;
}

}  // namespace pinscope::cli
