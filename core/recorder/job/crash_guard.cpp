#include "core/recorder/job/crash_guard.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>

#include "core/recorder/job/signals.hpp"

namespace pinscope::record {
namespace {

std::atomic<pid_t> protected_program = 0;
std::atomic<int> sent_signals = -1;

void write_if_possible(int descriptor, const void* data, std::size_t size) {
    [[maybe_unused]] const ssize_t written = write(descriptor, data, size);
}

void on_fault(int signal, siginfo_t* origin, void* /*context*/) {
    if (origin->si_code <= 0 && origin->si_pid != getpid()) {
        const int interrupted_errno = errno;
        const signalfd_siginfo sent{.ssi_signo = static_cast<std::uint32_t>(signal),
                                    .ssi_code = SI_USER,
                                    .ssi_pid = static_cast<std::uint32_t>(origin->si_pid)};
        write_if_possible(sent_signals, &sent, sizeof sent);
        errno = interrupted_errno;
        return;
    }
    constexpr std::string_view message =
        "pinscope has crashed, so any recording is cut off. The program runs on\n";
    write_if_possible(STDERR_FILENO, message.data(), message.size());
    siginfo_t end{};
    if (waitid(P_PID, static_cast<id_t>(protected_program.load()), &end, WEXITED | WNOWAIT) != 0)
        _exit(128 + signal);
    _exit(end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status);
}

}  // namespace

CrashGuard::CrashGuard() {
    for (const File* end : {&sent_.reader, &sent_.writer}) fcntl(end->descriptor(), F_SETFL, O_NONBLOCK);
    sent_signals = sent_.writer.descriptor();
    struct sigaction action{};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    for (std::size_t at = 0; at < faults.size(); ++at) sigaction(faults.at(at), &action, &inherited_.at(at));
}

void CrashGuard::protect(pid_t program) {
    protected_program = program;
}

void CrashGuard::restore() const {
    for (std::size_t at = 0; at < faults.size(); ++at) sigaction(faults.at(at), &inherited_.at(at), nullptr);
}

std::optional<signalfd_siginfo> CrashGuard::next_sent() const {
    return read_signal(descriptor());
}

}  // namespace pinscope::record
