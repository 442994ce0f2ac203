#pragma once

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/base/thread_id.hpp"
#include "core/model/trace.hpp"

namespace pinscope::capture {

/// What other threads may know of a thread that has called CUDA. It is made on that thread.
struct TracedThread {
    TracedThread();

    /// None once the thread is gone.
    [[nodiscard]] std::optional<Nanos> cpu_time() const;
    /// By the thread alone.
    void spend(Nanos time) {
        tracer_time.store(tracer_time.load(std::memory_order_relaxed) + time, std::memory_order_relaxed);
    }

    /// When its last call returned; 0 while it is in one.
    std::atomic<Nanos> quiet_since{};
    std::atomic<Nanos> tracer_time{};
    std::atomic<const std::byte*> python_state = nullptr;
    std::atomic<bool> has_ended = false;
    /// Python started it, so its stack runs through the code that made it do what it does.
    bool is_pythons = false;

    std::uint32_t number = thread_id();
    pthread_t handle = pthread_self();
    clockid_t cpu_clock = 0;
    trace::Address stack_top = 0;
    Bytes signal_stack;  ///< 0 if it has none.
};

/// Any thread may use it.
class TracedThreads {
public:
    using List = std::vector<std::shared_ptr<TracedThread>>;

    void add(std::shared_ptr<TracedThread> thread);
    [[nodiscard]] List all() const;
    /// Changes when one is added.
    [[nodiscard]] std::uint64_t generation() const { return generation_; }
    /// Of all threads, since the last call. Forgets those that have ended.
    Nanos take_tracer_time();

private:
    mutable std::mutex mutex_;
    List threads_;
    std::atomic<std::uint64_t> generation_ = 0;
    Nanos taken_{};  ///< Of the threads that are listed.
};

}  // namespace pinscope::capture
