#pragma once

#include <optional>
#include <utility>

#include "core/model/trace.hpp"

namespace pinscope::capture {

/// A program may wait by asking again and again. Those polls are logged as one, when the answer is yes.
class PollRun {
public:
    /// The whole run's span, unless it goes on, or only repeats the last answer.
    std::optional<trace::Span> add(const void* subject, trace::Span poll, bool is_over) {
        const bool is_same = std::exchange(subject_, subject) == subject && is_unbroken_;
        const bool is_new = !is_same || was_over_;
        if (is_new) spin_ = {};
        if (is_new || !goes_on_with(poll)) span_.start = poll.start;
        span_.end = poll.end;
        const bool repeats = std::exchange(was_over_, is_over) && is_same;
        is_unbroken_ = true;
        return is_over && !repeats ? std::optional(span_) : std::nullopt;
    }
    void interrupt() { is_unbroken_ = false; }

private:
    struct Spin {
        Nanos time{};
        std::uint64_t polls = 0;  ///< That came at once after the last.
        std::uint64_t pauses = 0;
    };

    /// A pause is the program's own work, unless pauses are rare and it is shorter than the spin so far: that
    /// is how a spinning thread looks when it loses its core.
    bool goes_on_with(trace::Span poll) {
        constexpr Nanos least_pause = std::chrono::microseconds(50);
        constexpr std::uint64_t least_polls_for_each_pause = 16;
        if (const Nanos pause = poll.start - span_.end; pause > least_pause)
            return ++spin_.pauses * least_polls_for_each_pause <= spin_.polls && pause <= spin_.time;
        ++spin_.polls;
        spin_.time += poll.end - span_.end;
        return true;
    }

    const void* subject_ = nullptr;
    trace::Span span_;
    Spin spin_;
    bool was_over_ = false;
    bool is_unbroken_ = false;
};

}  // namespace pinscope::capture
