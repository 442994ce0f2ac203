#include "core/recorder/job/stand_in.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>

#include "core/base/inheritance.hpp"
#include "core/base/processes.hpp"

namespace pinscope::record {
namespace {

using namespace std::chrono_literals;

/// For a sender that goes through a job's processes one by one, as systemd and Slurm do, to reach the
/// witnesses.
constexpr auto time_to_reach_all = 20ms;
/// The kernel merges like signals that come faster than they are read, and may have done so for a witness.
constexpr auto one_moment = 1ms;

bool stops(int signal) {
    return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

bool ends_a_job(int signal) {
    return signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
}

/// Has the signal's default action, whatever was inherited.
void suffer(int signal) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    const auto handler = std::signal(signal, SIG_DFL);
    std::raise(signal);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    pthread_sigmask(SIG_BLOCK, &only, nullptr);
    std::signal(signal, handler);
}

bool is_pending(int signal) {
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, signal) == 1;
}

bool is_ignored(int signal) {
    struct sigaction action{};
    return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

StandIn::StandIn(Command& program, bool takes_orders) : takes_orders_(takes_orders) {
    member_.emplace(program.arguments, std::nullopt);
    outsider_.emplace(program.arguments, member_->pid());
    sigset_t blocked = all_signals();
    for (const int fault : CrashGuard::faults) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_SETMASK, &blocked, &inherited_mask_);
    program.before_exec = [this] {
        crash_guard_.restore();
        group_.enter();
        // From here, since we may be killed before we learn that it has started.
        outsider_->tell(WitnessMessage::Kind::program, getpid());
        if (inherited_ignored_sigchld()) std::signal(SIGCHLD, SIG_IGN);
        sigprocmask(SIG_SETMASK, &inherited_mask_, nullptr);
    };
}

StandIn::~StandIn() {
    if (thread_.joinable()) {
        thread_.request_stop();
        pthread_kill(thread_.native_handle(), SIGCHLD);
        thread_.join();
    }
    // Both before either is awaited. The outsider goes first, so that it never sees the member die.
    outsider_->dismiss();
    member_->dismiss();
    group_.take_terminal_back();
}

void StandIn::begin(pid_t program) {
    program_ = program;
    group_.set_program(program);
    CrashGuard::protect(program);
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
    release_inherited_descriptors();
}

void StandIn::run(const std::stop_token& stop) {
    while (!stop.stop_requested() || !arrivals_.empty()) {
        // Nothing says when `fg` gives a running job the terminal, so that is looked at now and then.
        const auto next =
            arrivals_.empty() ? Clock::now() + 100ms : arrivals_.front().time + time_to_reach_all;
        std::array<pollfd, 4> watched{{{signals_.descriptor(), POLLIN, 0},
                                       {crash_guard_.descriptor(), POLLIN, 0},
                                       {member_->descriptor(), POLLIN, 0},
                                       {outsider_->descriptor(), POLLIN, 0}}};
        const auto patience = std::chrono::ceil<std::chrono::milliseconds>(next - Clock::now());
        poll(watched.data(), watched.size(), static_cast<int>(std::max(patience, 0ms).count()));
        member_->take_reports();
        outsider_->take_reports();
        read_signals();
        notice_end();
        while (!arrivals_.empty() && arrivals_.front().time + time_to_reach_all <= Clock::now()) {
            const Arrival arrival = arrivals_.front();
            arrivals_.pop_front();
            pass_on(arrival);
            read_signals();
        }
        if (arrivals_.empty() && !has_program_ended_) follow_stop();
    }
}

void StandIn::read_signals() {
    for (std::optional<signalfd_siginfo> read;
         (read = signals_.next()) || (read = crash_guard_.next_sent());) {
        Arrival arrival{.signal = static_cast<int>(read->ssi_signo),
                        .sender = static_cast<pid_t>(read->ssi_pid)};
        const int signal = arrival.signal;
        // The kernel's word of our own children and limits is not for the program.
        const bool is_our_own = read->ssi_code > 0 && (signal == SIGCHLD || signal == SIGXCPU);
        if (signal == SIGCONT) outsider_->tell(WitnessMessage::Kind::running);
        if (is_our_own || arrival.sender == getpid() || arrival.sender == outsider_->pid()) continue;
        if (takes_orders_ && (signal == SIGUSR1 || signal == SIGUSR2)) {
            is_ordered_on_ = signal == SIGUSR1;
            continue;
        }
        if (read->ssi_code == SI_QUEUE) arrival.value = std::bit_cast<sigval>(read->ssi_ptr);
        arrival.is_from_program = is_of_program(arrival.sender);

        // As in the kernel, a stop and a continue each cancel the other.
        std::erase_if(arrivals_, [&](const Arrival& earlier) {
            return (signal == SIGCONT && stops(earlier.signal)) ||
                   (stops(signal) && earlier.signal == SIGCONT);
        });
        const bool repeats = signal < SIGRTMIN && std::ranges::any_of(
                                                      arrivals_,
                                                      [&](const Arrival& earlier) {
                                                          return earlier.signal == signal &&
                                                                 earlier.sender == arrival.sender &&
                                                                 arrival.time < earlier.time + one_moment;
                                                      });
        if (!repeats) arrivals_.push_back(arrival);
    }
}

bool StandIn::is_of_program(pid_t sender) const {
    while (sender > 1 && sender != program_) sender = status_of(sender).value_or(ProcessStatus{}).parent;
    return sender == program_;
}

void StandIn::pass_on(const Arrival& arrival) {
    const int signal = arrival.signal;
    const bool was_for_group = member_->also_got(signal, arrival.sender);
    const bool was_for_all = outsider_->also_got(signal, arrival.sender);
    const auto send = [&](pid_t target) {
        arrival.value ? sigqueue(target, signal, *arrival.value) : kill(target, signal);
    };
    if (arrival.is_from_program && !was_for_group && !was_for_all) {
        // It meant its parent, which without us would be ours.
        if (getppid() == parent_ && parent_ > 0) send(parent_);
        return;
    }
    notice_end();
    if (signal == SIGCONT && !has_program_ended_) group_.hand_terminal_over();
    if (was_for_group && !was_for_all && group_.is_apart()) killpg(program_, signal);
    if (!was_for_group && !was_for_all && !has_program_ended_) send(program_);
    take_for_ourselves(arrival);
}

void StandIn::take_for_ourselves(const Arrival& arrival) {
    const int signal = arrival.signal;
    if (is_ignored(signal)) return;
    if (ends_a_job(signal)) was_asked_to_stop_ = true;
    if (!has_program_ended_) return;
    if (stops(signal)) suffer(signal);
    if (ends_a_job(signal) && arrival.time > may_exit_from_.load()) end_by(signal);
}

// Reaping it is left to its owner, who may have done so already.
void StandIn::notice_end() {
    siginfo_t end{};
    if (has_program_ended_ ||
        (waitid(P_PID, static_cast<id_t>(program_), &end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         end.si_pid == 0))
        return;
    has_program_ended_ = true;
    outsider_->tell(WitnessMessage::Kind::program, 0);
    group_.take_terminal_back();
}

void StandIn::follow_stop() {
    siginfo_t stop{};
    const bool has_stopped =
        waitid(P_PID, static_cast<id_t>(program_), &stop, WSTOPPED | WNOHANG) == 0 && stop.si_pid != 0;
    const bool lacked_terminal = stop.si_status == SIGTTIN || stop.si_status == SIGTTOU;
    if ((!has_stopped || lacked_terminal) && group_.hand_terminal_over()) return;
    if (has_stopped) stop_by(stop.si_status);
}

// A shell learns that its job has stopped only from us.
void StandIn::stop_by(int signal) {
    // Stopping now would cancel it.
    if (is_pending(SIGCONT)) return;
    outsider_->tell(WitnessMessage::Kind::stopping);
    suffer(signal);
    if (is_pending(SIGCONT)) return;
    // Our group has no shell to continue it, so the kernel dropped the stop, as it would have the program's.
    outsider_->tell(WitnessMessage::Kind::running);
    kill(group_.is_apart() ? -program_ : program_, SIGCONT);
}

void end_by(int signal) {
    // If there is to be a core dump, it is the program's.
    prctl(PR_SET_DUMPABLE, 0);
    suffer(signal);
    _exit(128 + signal);
}

}  // namespace pinscope::record
