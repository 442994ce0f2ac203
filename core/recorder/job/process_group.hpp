#pragma once

#include <sys/types.h>

#include "core/base/file.hpp"

namespace pinscope::record {

/// Gives the program the place among process groups, and at the terminal, that the recorder was given.
///
/// Where the recorder is a mere member of its group, so is the program. Where it leads one, programs expect
/// to lead it: `timeout` takes a group of its own for granted, and scripts end with `kill -- -$$`. So the
/// program then leads a new group, which stands for ours. In a pipeline it stays in ours, since all must
/// share the terminal.
class ProcessGroup {
public:
    ProcessGroup();

    /// In the child, with signals blocked. It makes only async-signal-safe calls.
    void enter() const;
    void set_program(pid_t program) { program_ = program; }

    /// Whether the program leads a group that stands for ours, so that what is sent to ours must be passed
    /// on.
    [[nodiscard]] bool is_apart() const;
    /// If we have the terminal and the program should; what had stopped is then continued. True if it was.
    bool hand_terminal_over() const;
    void take_terminal_back() const;

private:
    File terminal_;
    pid_t ours_;
    bool leads_;
    bool is_alone_;
    pid_t program_ = 0;
};

}  // namespace pinscope::record
