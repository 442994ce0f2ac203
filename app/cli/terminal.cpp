#include "app/cli/terminal.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pinscope::cli {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP};
constexpr const char* clear_line = "\r\x1b[K";
volatile std::sig_atomic_t received_signal = 0;

/// A signal that was ignored when we started, as under nohup, stays ignored.
void handle_stop_signals(void (*handler)(int)) {
    for (const int number : stop_signals) {
        if (std::signal(number, handler) == SIG_IGN) std::signal(number, SIG_IGN);
    }
}

}  // namespace

void print(std::string_view text) {
    if (std::fwrite(text.begin(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        throw InputError("cannot write to standard output: " + describe_errno(errno));
    }
}

void say(std::string_view message) {
    const char* lead = "pinscope: ";
    for (const auto line : split(message, '\n'))
        std::fprintf(stderr, "%s%s\n", std::exchange(lead, "    "), printable(line).c_str());
}

ProgressLine::ProgressLine() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressLine::~ProgressLine() {
    if (is_terminal_) std::fputs(clear_line, stderr);
}

void ProgressLine::show(std::string_view text) const {
    std::fprintf(stderr, "%s%s%s", is_terminal_ ? clear_line : "", printable(text).c_str(),
                 is_terminal_ ? "" : "\n");
}

StopSignals::StopSignals() {
    handle_stop_signals([](int number) { received_signal = number; });
}

StopSignals::~StopSignals() {
    handle_stop_signals(SIG_DFL);
}

int StopSignals::received() {
    return received_signal;
}

remote::Watch terminal_watch() {
    return {.tell = say, .should_cancel = [] { return StopSignals::received() != 0; }, .has_terminal = true};
}

HeldSignals::HeldSignals() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
        struct sigaction action{};
        if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held_, number);
    }
    sigset_t blocked = held_;
    sigaddset(&blocked, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
}

int HeldSignals::take() const {
    const timespec at_once{};
    return std::max(0, sigtimedwait(&held_, nullptr, &at_once));
}

}  // namespace pinscope::cli
