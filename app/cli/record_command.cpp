#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/error.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "core/lab/client/calibration.hpp"
#include "core/report/report.hpp"

namespace pinscope::cli {
namespace {

constexpr std::array relayed_signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
std::atomic<std::uint32_t> signals_to_relay = 0;
std::atomic<bool> was_asked_to_stop = false;

void on_signal(int number, siginfo_t* origin, void* /*context*/) {
    if (number == SIGPIPE) return;  // The failed write says it all.
    // What the terminal sends has reached the program already.
    if (origin->si_code != SI_KERNEL || (number == SIGHUP && getsid(0) == getpid()))
        signals_to_relay |= 1U << static_cast<unsigned>(number);
    if (number != SIGUSR1 && number != SIGUSR2 && number != SIGALRM) was_asked_to_stop = true;
}

/// Handlers, unlike ignoring, are not inherited by the program. A signal that we were told to ignore stays so
/// for both.
void catch_signals() {
    struct sigaction action{};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    std::vector numbers(relayed_signals.begin(), relayed_signals.end());
    numbers.push_back(SIGPIPE);
    for (const int number : numbers) {
        struct sigaction before{};
        if (sigaction(number, nullptr, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(number, &action, nullptr);
    }
}

bool relay_signals(record::Session& session) {
    const std::uint32_t waiting = signals_to_relay.exchange(0);
    for (const int number : relayed_signals) {
        if ((waiting & (1U << static_cast<unsigned>(number))) != 0) session.send(number);
    }
    return !was_asked_to_stop;
}

/// On standard error, since standard output is the program's.
void print_summary(const std::vector<std::filesystem::path>& files, bool is_quiet) {
    try {
        std::error_code problem;
        if (!is_quiet && !files.empty() && std::filesystem::is_regular_file(files.front(), problem)) {
            std::fputs(('\n' + report::as_text(analysis::analyse(format::load(files))) + '\n').c_str(),
                       stderr);
        }
        for (const auto& file : files) {
            if (format::is_pinscope_file(file)) say("saved " + file.string());
        }
    } catch (const std::exception& error) {
        say(std::string("there is no summary: ") + error.what());
    }
}

/// A shell tells a program that a signal ended from one that exited with the same number.
int end_as(ExitStatus status) {
    if (status.signal == 0) return status.code;
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(status.signal, SIG_DFL);
    std::raise(status.signal);
    return status.shell_code();
}

}  // namespace

int run_record(const RecordOptions& options) {
    record::Options asked = options.session;
    auto& words = asked.command.arguments;
    if (!words.empty() && !options.program.empty()) words.emplace_back("--");
    words.insert(words.end(), options.program.begin(), options.program.end());
    asked.delay = parse_duration(options.delay);
    if (options.duration) asked.duration = parse_duration(*options.duration);
    if (asked.duration == Nanos::zero()) throw InputError("a duration of 0 would record nothing");

    catch_signals();
    ExitStatus status;
    {
        record::Session session(asked, {.tell = say, .tick = relay_signals});
        session.record();
        print_summary(session.files(), options.is_quiet);
        status = session.wait();
    }
    return end_as(status);
}

int run_calibrate(int device) {
    const StopSignals signals;
    const auto run = sweep::calibrate(device, true, [] { return StopSignals::received() != 0; });
    if (!run) return 128 + StopSignals::received();
    print(report::as_text(analysis::analyse(format::Document{.runs = {*run}})));
    return exit_status::done;
}

}  // namespace pinscope::cli
