#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "core/base/units.hpp"

namespace pinscope::measure {

/// Calls `overdue`, on a thread of its own, if one Watch lasts too long. Only the end of its process stops a
/// kernel, so `overdue` should not return.
class Watchdog {
    using Clock = std::chrono::steady_clock;

public:
    class Watch {
    public:
        explicit Watch(Watchdog& dog) : dog_(&dog) { dog.deadline_ = Clock::now() + dog.limit_; }
        Watch(const Watch&) = delete;
        Watch& operator=(const Watch&) = delete;
        ~Watch() { dog_->deadline_ = Clock::time_point::max(); }

    private:
        Watchdog* dog_;
    };

    Watchdog(Nanos limit, std::function<void()> overdue)
        : limit_(limit), thread_([this, overdue = std::move(overdue)](const std::stop_token& stop) {
              while (!stop.stop_requested()) {
                  std::this_thread::sleep_for(std::chrono::milliseconds(10));
                  const Clock::time_point now = Clock::now();
                  if (now > deadline_.load()) return overdue();
              }
          }) {}

private:
    Nanos limit_;
    std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
    std::jthread thread_;
};

}  // namespace pinscope::measure
