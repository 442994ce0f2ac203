#pragma once

#include <pthread.h>

#include "core/tracer/block_registry.hpp"
#include "core/tracer/guard/touch_reporter.hpp"
#include "core/tracer/preload/hooks.hpp"

namespace pinscope::capture {

/// Decides what becomes of each touch of a guarded page, by a fault or by a system call.
///
/// | who touches what          | becomes                                                             |
/// | the program, a target     | an early touch; the guard is lifted, and the instruction runs again |
/// | the program, a neighbour  | one instruction with the page open, under the processor's trap flag |
/// | the driver, or the tracer | nothing; the pages are open until the CUDA call returns             |
///
/// There is one in a process, and it must live as long as that.
class TouchCatcher {
public:
    /// `calling_threads` leads to each thread's CallingThread.
    TouchCatcher(TouchReporter& reporter, const BlockRegistry& blocks, pthread_key_t calling_threads);

    /// Before pages are closed. False if a fault on the calling thread would not reach us.
    [[nodiscard]] bool get_ready();
    /// Whether the preloaded library tells of the program's system calls and handlers.
    [[nodiscard]] bool is_hooked() const { return is_hooked_; }
    /// Spent in handlers since the last call.
    Nanos take_time() { return Nanos(time_.exchange(0)); }

private:
    static bool on_signal(int signal, const siginfo_t& info, ucontext_t& context);
    static bool on_system_call(const void* owner, const void* buffer, std::size_t size, bool fills);
    static void on_fork();

    bool on_fault(trace::Address address, ucontext_t& context);
    /// Null unless the calling thread is in a CUDA call.
    [[nodiscard]] const void* open_call() const;

    static inline std::atomic<TouchCatcher*> current = nullptr;

    TouchReporter* reporter_;
    const BlockRegistry* blocks_;
    pthread_key_t calling_threads_;
    bool is_hooked_ = false;
    std::atomic<bool> is_in_front_ = false;
    std::atomic<Nanos::rep> time_ = 0;
};

}  // namespace pinscope::capture
