#pragma once

#include <csignal>
#include <string_view>

#include "core/remote/target.hpp"

namespace pinscope::cli {

/// Results go to standard output. Throws InputError if they cannot be written.
void print(std::string_view text);

/// A message on standard error, with control characters made harmless.
void say(std::string_view message);

/// One line of progress on standard error: rewritten in place on a terminal, and cleared at the end.
class ProgressLine {
public:
    ProgressLine();
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    void show(std::string_view text) const;

private:
    bool is_terminal_;
};

/// While it lives, Ctrl-C, SIGTERM and SIGHUP are noted and do not end the process.
class StopSignals {
public:
    StopSignals();
    StopSignals(const StopSignals&) = delete;
    StopSignals& operator=(const StopSignals&) = delete;
    ~StopSignals();

    /// The signal that came, or 0.
    static int received();
};

/// Tells on standard error, lets ssh ask on the terminal, and is cancelled by StopSignals.
remote::Watch terminal_watch();

/// For a program on another machine: keeps the signals that are meant for it, but for those that are ignored.
/// It leaves them blocked, and SIGPIPE too.
class HeldSignals {
public:
    HeldSignals();

    /// 0 if none has come.
    [[nodiscard]] int take() const;

private:
    sigset_t held_{};
};

}  // namespace pinscope::cli
