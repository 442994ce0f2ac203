#pragma once

#include <functional>
#include <ranges>

#include "core/model/trace.hpp"

namespace pinscope::analysis {

/// A shorter gap is a framework's way to its next call, and is too short to be sampled.
inline constexpr Nanos shortest_gap = std::chrono::microseconds(200);

/// What a thread did between its calls, by a sample or, on a thread with none, by a range.
struct Activity {
    enum class State : std::uint8_t {
        not_known,  ///< A range gives it a name, and no more.
        working,
        blocked,  ///< On a lock or another thread.
        sleeping,
        awaiting_input  ///< On a queue, a pipe or a socket, which something else fills at its own pace.
    };
    enum class Loader : std::uint8_t {
        none,
        fetching,      ///< In a data loader that makes its batches on this thread.
        from_workers,  ///< In one that has workers.
        starting
    };

    trace::Span span;
    trace::Id<trace::Stack> stack{};
    trace::TextId range{};
    State state = State::not_known;
    Loader loader = Loader::none;

    [[nodiscard]] bool is_waiting() const { return state > State::working; }
    [[nodiscard]] bool is_in_loader() const { return loader != Loader::none; }
};

class HostActivity {
public:
    explicit HostActivity(const trace::Trace& trace);

    /// Those that overlap the span, in order.
    [[nodiscard]] std::span<const Activity> within(trace::Id<trace::Thread> thread, trace::Span span) const;

    [[nodiscard]] Nanos time_in(trace::Id<trace::Thread> thread, trace::Span span, auto test) const {
        Nanos time{};
        for (const Activity& activity : within(thread, span)) {
            if (std::invoke(test, activity)) time += activity.span.overlap(span);
        }
        return time;
    }

    [[nodiscard]] bool has_waits_for_input() const {
        return std::ranges::count(by_thread_ | std::views::join, Activity::State::awaiting_input,
                                  &Activity::state) > 0;
    }

    /// The thread whose lines stand for this one's: itself, or for a framework's worker, which has none, the
    /// thread of its process that has lines for longest.
    [[nodiscard]] trace::Id<trace::Thread> with_lines(trace::Id<trace::Thread> thread) const {
        return with_lines_[thread.index];
    }

private:
    std::vector<std::vector<Activity>> by_thread_;
    std::vector<trace::Id<trace::Thread>> with_lines_;
};

bool is_in_loader(const trace::Code& code, trace::Id<trace::Stack> stack);

/// The function by which a line entered a framework, such as a loader's `__next__` deep inside a trainer's
/// `fit`; failing that, the one that the line called.
trace::Id<trace::Frame> callee_of(const trace::Code& code, const trace::Stack& stack);

}  // namespace pinscope::analysis
