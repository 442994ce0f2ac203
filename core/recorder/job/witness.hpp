#pragma once

#include <chrono>
#include <csignal>
#include <deque>

#include "core/base/child_process.hpp"
#include "core/base/file.hpp"
#include "core/recorder/job/witness_wire.hpp"

namespace pinscope::record {

/// An idle process that reports the signals it gets. A signal does not say whether it was sent to a process,
/// to its group or to all processes of a job, but who else got it does.
class Witness {
public:
    /// It bears the program's words, so that whoever picks the program by them, as `pkill -f` does, picks it
    /// too. With `member`, the pid of a witness in our group, it leaves the group and watches over the
    /// program.
    Witness(const std::vector<std::string>& words, std::optional<pid_t> member);

    [[nodiscard]] pid_t pid() const { return process_->pid(); }
    /// For poll(); negative once it has gone.
    [[nodiscard]] int descriptor() const { return has_closed_ ? -1 : socket_.descriptor(); }

    void tell(WitnessMessage::Kind kind, int value = 0) const {
        WitnessMessage{kind, value}.send_to(socket_.descriptor());
    }
    /// Kills it, without waiting for its end.
    void dismiss() const { process_->send(SIGKILL); }
    /// Returns whether the answer to the last ping was among them.
    bool take_reports();
    /// Whether it has just had this signal from this sender. Each report answers once.
    bool also_got(int signal, pid_t sender);

private:
    using Clock = std::chrono::steady_clock;
    struct Report {
        int signal;
        pid_t sender;
        Clock::time_point time;
    };

    File socket_;
    std::optional<ChildProcess> process_;
    std::deque<Report> reports_;
    int pings_ = 0;
    bool has_closed_ = false;
};

}  // namespace pinscope::record
