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

/// Gives the signals that have come for the process, which every thread must block.
class SignalReader {
public:
    SignalReader() {
        const sigset_t all = all_signals();
        file_ = {signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC), "signals"};
    }

    [[nodiscard]] std::optional<signalfd_siginfo> next() const {
        signalfd_siginfo signal{};
        return read(descriptor(), &signal, sizeof signal) == sizeof signal ? std::optional(signal)
                                                                           : std::nullopt;
    }
    [[nodiscard]] int descriptor() const { return file_.descriptor(); }

private:
    File file_;
};

}  // namespace pinscope::record
