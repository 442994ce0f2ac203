#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace pinscope::capture {

/// A lock for what one thread takes in every call, and another only briefly and seldom. It makes one atomic
/// exchange where a mutex makes two, and no call.
class QuickLock {
public:
    void lock() {
        if (is_held_.exchange(true, std::memory_order_acquire)) [[unlikely]]
            wait_and_lock();
    }
    void unlock() { is_held_.store(false, std::memory_order_release); }

private:
    [[gnu::cold, gnu::noinline]] void wait_and_lock() {
        constexpr int tries_before_sleeping = 1000;
        for (int tries = 0; is_held_.exchange(true, std::memory_order_acquire);) {
            // To yield would not let a holder of lower priority run.
            if (++tries % tries_before_sleeping == 0)
                std::this_thread::sleep_for(std::chrono::microseconds(20));
        }
    }

    std::atomic<bool> is_held_ = false;
};

}  // namespace pinscope::capture
