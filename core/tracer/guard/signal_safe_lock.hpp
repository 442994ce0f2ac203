#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "core/tracer/quick_lock.hpp"

namespace pinscope::capture {

/// Holds a lock that a signal handler takes too. The holder's signals are blocked, or a handler on its own
/// thread would wait for it for ever. So the holder must touch none of the program's memory, where a fault
/// would now be fatal, and must not allocate, since a faulting thread may hold the heap's lock. The kernel is
/// called directly, because the preloaded library keeps SIGSEGV out of the C library's masks.
class SignalSafeLock {
public:
    explicit SignalSafeLock(QuickLock& lock) : lock_(&lock) {
        const std::uint64_t all = UINT64_MAX;
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before_, sizeof all);
        lock_->lock();
    }
    SignalSafeLock(const SignalSafeLock&) = delete;
    SignalSafeLock& operator=(const SignalSafeLock&) = delete;
    ~SignalSafeLock() {
        lock_->unlock();
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before_, nullptr, sizeof before_);
    }

private:
    QuickLock* lock_;
    std::uint64_t before_ = 0;
};

}  // namespace pinscope::capture
