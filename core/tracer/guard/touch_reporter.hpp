#pragma once

#include <semaphore.h>
#include <ucontext.h>

#include "core/tracer/cupti.hpp"
#include "core/tracer/guard/guarded_pages.hpp"
#include "core/tracer/stacks/stack_table.hpp"

namespace pinscope::capture {

/// Logs early touches, with their stacks. A touch is met in a signal handler, which may neither allocate nor
/// take the log's locks: it only fills a slot with addresses, and a thread of this class's makes an event of
/// them. Python's frames may be freed once their thread goes on, so for a stack that it has not met before,
/// the handler waits for that thread. The wait is bounded, since the two could want one lock.
///
/// It must live as long as the process.
class TouchReporter {
public:
    TouchReporter(const Cupti& cupti, EventLog& log, StackTable& stacks, const TracedThreads& threads);

    /// On the thread that touched. `context` is that of its fault, if it is in the handler.
    void report(const GuardedPages::Touch& touch, trace::Access access, const ucontext_t* context);
    /// Returns once all that was reported is in the log.
    void flush();
    [[nodiscard]] bool has_dropped_any() const { return has_dropped_any_; }

private:
    enum class State : std::uint8_t { free, filling, ready };
    struct Slot {
        std::atomic<State> state = State::free;
        GuardedPages::Touch touch;
        trace::Access access{};
        std::uint32_t thread = 0;
        std::chrono::steady_clock::time_point time;
        // Their room is reserved.
        std::vector<NativeStackReader::Link> native;
        PythonStackReader::Positions python;
    };

    [[nodiscard]] bool needs_its_thread_still(const Slot& slot);
    void log(Slot& slot);

    const Cupti* cupti_;
    EventLog* log_;
    StackTable* stacks_;
    const TracedThreads* threads_;
    std::array<Slot, 64> slots_;
    std::array<std::atomic<std::uint64_t>, 256> met_stacks_{};
    sem_t has_work_{};
    std::mutex logging_;
    std::atomic<bool> has_dropped_any_ = false;
};

}  // namespace pinscope::capture
