#include "core/recorder/job/process_group.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "core/base/processes.hpp"

namespace pinscope::record {
namespace {

/// The shell may not have started the rest of a pipeline yet.
bool writes_to_a_pipe() {
    std::error_code problem;
    return std::filesystem::is_fifo("/proc/self/fd/1", problem) ||
           std::filesystem::is_fifo("/proc/self/fd/2", problem);
}

}  // namespace

ProcessGroup::ProcessGroup()
    : terminal_(open("/dev/tty", O_RDWR | O_CLOEXEC | O_NONBLOCK), "the terminal"),
      ours_(getpgrp()),
      leads_(ours_ == getpid()),
      is_alone_(
          leads_ && !(terminal_ && writes_to_a_pipe()) &&
          std::ranges::all_of(members_of(ours_), [&](const ProcessStatus& it) { return it.pid == ours_; })) {}

void ProcessGroup::enter() const {
    if (!is_alone_) return;
    setpgid(0, 0);
    if (tcgetpgrp(terminal_.descriptor()) == ours_) tcsetpgrp(terminal_.descriptor(), getpid());
}

bool ProcessGroup::is_apart() const {
    return is_alone_ || (leads_ && getpgid(program_) == program_);
}

bool ProcessGroup::hand_terminal_over() const {
    if (tcgetpgrp(terminal_.descriptor()) != ours_ || !is_apart()) return false;
    // A program that has left a pipeline's group gets it only once it is stuck for the want of it.
    const bool is_stuck = std::ranges::any_of(members_of(program_), &ProcessStatus::is_stopped);
    if ((!is_alone_ && !is_stuck) || tcsetpgrp(terminal_.descriptor(), program_) != 0) return false;
    if (is_stuck) killpg(program_, SIGCONT);
    return true;
}

void ProcessGroup::take_terminal_back() const {
    const pid_t holder = tcgetpgrp(terminal_.descriptor());
    // If the program could not be started, its group holds the terminal and is gone.
    if (leads_ && holder > 0 &&
        (holder == program_ || (program_ == 0 && killpg(holder, 0) != 0 && errno == ESRCH)))
        tcsetpgrp(terminal_.descriptor(), ours_);
}

}  // namespace pinscope::record
