#pragma once

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <optional>

#include "core/base/file.hpp"

namespace pinscope::record {

inline sigset_t all_signals() {
    sigset_t all;
    sigfillset(&all);
    return all;
}

inline std::optional<signalfd_siginfo> read_signal(int descriptor) {
    signalfd_siginfo signal{};
    return read(descriptor, &signal, sizeof signal) == sizeof signal ? std::optional(signal) : std::nullopt;
}

/// Gives the signals that have come for the process, of those that every thread blocks.
class SignalReader {
public:
    SignalReader() {
        const sigset_t all = all_signals();
        file_ = {signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC), "signals"};
    }

    [[nodiscard]] std::optional<signalfd_siginfo> next() const { return read_signal(descriptor()); }
    [[nodiscard]] int descriptor() const { return file_.descriptor(); }

private:
    File file_;
};

}  // namespace pinscope::record
