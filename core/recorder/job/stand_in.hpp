#pragma once

#include <atomic>
#include <thread>

#include "core/recorder/job/crash_guard.hpp"
#include "core/recorder/job/process_group.hpp"
#include "core/recorder/job/signals.hpp"
#include "core/recorder/job/witness.hpp"

namespace pinscope::record {

/// Makes this process stand in for the program that it is about to start, so that the program and all round
/// it see what they would under `env`. Signals reach the program once, and this process stops when it does.
/// That is done on a thread which touches no output, so nothing can hold it up.
///
/// It must be made before there is another thread, and it leaves signals blocked.
class StandIn {
public:
    /// Sets the command up to run with what this process has inherited.
    /// If it `takes_orders`, SIGUSR1 and SIGUSR2 are for this process, and are not passed on.
    explicit StandIn(Command& program, bool takes_orders = false);
    StandIn(const StandIn&) = delete;
    StandIn& operator=(const StandIn&) = delete;
    ~StandIn();

    void begin(pid_t program);

    /// Whether a signal has come that usually ends a job.
    [[nodiscard]] bool was_asked_to_stop() const { return was_asked_to_stop_; }
    [[nodiscard]] bool has_program_ended() const { return has_program_ended_; }
    /// Whether SIGUSR1 has come, and no SIGUSR2 since.
    [[nodiscard]] bool is_ordered_on() const { return is_ordered_on_; }
    /// From now on, such a signal ends this process, once the program has ended.
    void allow_exit() { may_exit_from_ = Clock::now(); }

private:
    using Clock = std::chrono::steady_clock;
    struct Arrival {
        int signal = 0;
        pid_t sender = 0;
        std::optional<sigval> value{};  ///< From sigqueue().
        bool is_from_program = false;
        Clock::time_point time = Clock::now();
    };

    void run(const std::stop_token& stop);
    void read_signals();
    [[nodiscard]] bool is_of_program(pid_t sender) const;
    void pass_on(const Arrival& arrival);
    void take_for_ourselves(const Arrival& arrival);
    void notice_end();
    void follow_stop();
    void stop_by(int signal);

    bool takes_orders_;
    std::atomic<bool> is_ordered_on_ = false;
    sigset_t inherited_mask_{};
    pid_t parent_ = getppid();
    pid_t program_ = 0;
    ProcessGroup group_;
    SignalReader signals_;
    CrashGuard crash_guard_;
    std::optional<Witness> member_;
    std::optional<Witness> outsider_;
    std::deque<Arrival> arrivals_;
    std::atomic<bool> was_asked_to_stop_ = false;
    std::atomic<bool> has_program_ended_ = false;
    std::atomic<Clock::time_point> may_exit_from_ = Clock::time_point::max();
    std::jthread thread_;
};

/// Ends this process as the program ended: a shell tells a signal from an exit with the same number.
[[noreturn]] void end_by(int signal);

}  // namespace pinscope::record
