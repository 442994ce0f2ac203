#pragma once

#include <algorithm>
#include <deque>
#include <mutex>

#include "core/io/native/events.hpp"

namespace pinscope::capture {

/// Which calls were made within a stretch. Times cannot tell, since work that was queued outside one may run
/// inside it. Any thread may use it.
class StretchCalls {
public:
    void begin() {
        const std::scoped_lock lock(mutex_);
        state_ = State::begun;
    }
    void end() {
        const std::scoped_lock lock(mutex_);
        state_ = State::outside;
    }

    void note(events::Correlation call) {
        const std::scoped_lock lock(mutex_);
        if (state_ == State::outside) return;
        if (std::exchange(state_, State::has_calls) == State::begun) stretches_.push_back({call, call});
        if (stretches_.size() > most_remembered) stretches_.pop_front();
        Calls& calls = stretches_.back();
        calls = {std::min(calls.first, call), std::max(calls.last, call)};
    }

    [[nodiscard]] bool holds(events::Correlation call) const {
        const std::scoped_lock lock(mutex_);
        const auto found = std::ranges::lower_bound(stretches_, call, {}, &Calls::last);
        return found != stretches_.end() && found->first <= call;
    }

private:
    enum class State : std::uint8_t { outside, begun, has_calls };
    struct Calls {
        events::Correlation first;
        events::Correlation last;
    };

    /// Far more than can pass before a record is read.
    static constexpr std::size_t most_remembered = 65'536;

    mutable std::mutex mutex_;
    State state_ = State::outside;
    std::deque<Calls> stretches_;
};

}  // namespace pinscope::capture
