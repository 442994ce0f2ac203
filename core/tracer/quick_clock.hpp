#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/units.hpp"

namespace pinscope::capture {

/// Reads a clock for a part of its price: within a short reach of a true reading, it counts the processor's
/// ticks instead. It does so only while their rate is steady. One for each thread.
class QuickClock {
public:
    /// The time stamp counter. Where there is none, every reading is a true one.
    static std::uint64_t processor_ticks() {
#ifdef __x86_64__
        return __builtin_ia32_rdtsc();
#else
        return 0;
#endif
    }

    Nanos now(auto ticks, auto true_time) {
        const std::uint64_t passed = ticks() - anchor_.ticks;
        if (passed >= reach_) [[unlikely]]
            return read_truly(ticks, true_time);
        return last_ = anchor_.time + Nanos(std::int64_t(static_cast<double>(passed) * nanos_per_tick_));
    }

private:
    struct Reading {
        std::uint64_t ticks = 0;
        Nanos time{};
    };

    /// A fifth of a millisecond or so, in which a clock that is being slewed strays by 0.1 µs.
    static constexpr std::uint64_t longest_reach = 500'000;
    /// A reading that took longer was interrupted, and belongs to no one tick.
    static constexpr std::uint64_t longest_reading = 1000;
    static constexpr std::uint64_t ticks_for_a_rate = 20 * longest_reach;
    static constexpr double steady_within = 0.001;

    [[gnu::noinline]] Nanos read_truly(auto ticks, auto true_time) {
        const std::uint64_t before = ticks();
        const Nanos time = true_time();
        const std::uint64_t taken = ticks() - before;
        // Counting may have run a little ahead. A clock that was set back is followed.
        const bool is_just_behind = time < last_ && last_ - time < std::chrono::microseconds(1);
        anchor_ = {before + taken / 2, is_just_behind ? last_ : time};
        const bool is_sharp = taken <= longest_reading;
        if (is_sharp && anchor_.ticks - rate_from_.ticks >= ticks_for_a_rate) measure_rate();
        reach_ = is_sharp && is_steady_ ? longest_reach : 0;
        return last_ = anchor_.time;
    }

    void measure_rate() {
        const Reading from = std::exchange(rate_from_, anchor_);
        const double rate = static_cast<double>((anchor_.time - from.time).count()) /
                            static_cast<double>(anchor_.ticks - from.ticks);
        is_steady_ = std::abs(rate - std::exchange(nanos_per_tick_, rate)) < rate * steady_within;
    }

    Reading anchor_;
    std::uint64_t reach_ = 0;
    double nanos_per_tick_ = 0;
    Nanos last_{};
    Reading rate_from_;
    bool is_steady_ = false;
};

}  // namespace pinscope::capture
