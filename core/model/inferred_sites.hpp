#pragma once

#include "core/model/trace.hpp"

// Sites that are not simply the innermost line of the user's on a call's own stack.
namespace pinscope::trace {

/// Another thread's Python stack, as a call was made on a thread that Python did not start.
struct Cause {
    Id<Call> call;
    Id<Thread> thread;
    Id<Stack> stack;
    CauseKind kind = CauseKind::waiting;
};

/// Gives a call with no line of the user's that of its cause, if one line alone can be it. The causes of a
/// call lie together, and the trace is sorted.
void adopt_causes(Trace& trace, std::span<const Cause> causes);

/// Moves the site of a native function that only wraps a copy out to its callers, so that they are kept
/// apart.
void pass_over_copy_wrappers(Trace& trace);

}  // namespace pinscope::trace
