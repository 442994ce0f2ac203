#pragma once

#include <sys/signalfd.h>

#include <array>
#include <csignal>
#include <optional>

#include "core/base/file.hpp"

namespace pinscope::record {

/// The recorder's death is taken for the job's, and kills the program. So if the recorder crashes, say on a
/// library's damaged debug information, it stays until the program has ended, and exits with its status. A
/// process has one.
class CrashGuard {
public:
    /// These must stay unblocked: a fault that is blocked kills at once.
    static constexpr std::array faults{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

    CrashGuard();
    CrashGuard(const CrashGuard&) = delete;
    CrashGuard& operator=(const CrashGuard&) = delete;
    ~CrashGuard() { restore(); }

    static void protect(pid_t program);
    /// Async-signal-safe, for the child too.
    void restore() const;

    /// The same signals, where another process has sent them.
    [[nodiscard]] std::optional<signalfd_siginfo> next_sent() const;
    [[nodiscard]] int descriptor() const { return sent_.reader.descriptor(); }

private:
    Pipe sent_ = Pipe::open();
    std::array<struct sigaction, faults.size()> inherited_{};
};

}  // namespace pinscope::record
