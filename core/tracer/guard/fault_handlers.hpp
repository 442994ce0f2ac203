#pragma once

#include <csignal>

// Stands in front of the program's handlers for SIGSEGV and SIGTRAP, and passes on all that is not ours. All
// of it but `prepare` is safe in a signal handler.
namespace pinscope::capture::fault_handlers {

/// Says whether the signal was the guard's own, and has been dealt with.
using Filter = bool (*)(int signal, const siginfo_t& info, ucontext_t& context);

void prepare(Filter filter);

/// Gets in front of whatever handlers are installed now. False if the program has had too many.
bool stand_in_front();

/// Turns an action of ours into the program's that it stands for.
void hide(struct sigaction& action);

/// In a child of fork(), where another thread may have held the lock.
void reset_lock();

}  // namespace pinscope::capture::fault_handlers
