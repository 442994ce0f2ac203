#pragma once

#include "core/analysis/near_search.hpp"
#include "core/model/trace.hpp"

namespace pinscope::analysis {

struct Step {
    /// When its calls were made.
    trace::Span issued;
    /// When the run was at it. That is later where the host runs ahead of the GPU.
    trace::Span span;
};

/// The unit that repeats. What comes before the first is start-up, and what follows the last is teardown.
struct Steps {
    enum class Source : std::uint8_t { profiler_steps, ranges, pattern };

    Source source = Source::pattern;
    std::string range{};  ///< The ranges' name, without its number.
    std::vector<Step> all{};
    std::size_t first_number = 0;  ///< Not 0 if they were picked from more.
    std::size_t warm_up = 0;

    [[nodiscard]] std::span<const Step> steady() const { return std::span(all).subspan(warm_up); }
    [[nodiscard]] trace::Span steady_span() const {
        return {steady().front().span.start, all.back().span.end};
    }
    /// Of the steady ones.
    [[nodiscard]] Nanos median() const;
    [[nodiscard]] Nanos mean() const;
    /// How many had their first call by then.
    [[nodiscard]] std::ptrdiff_t begun_by(Nanos time) const {
        static thread_local std::ptrdiff_t last_found = 0;  // Callers go in order of time.
        return search_near(all, last_found, [&](const Step& it) { return it.issued.start <= time; }) -
               all.begin();
    }
    /// Whether a call that is made then belongs to a steady step.
    [[nodiscard]] bool is_steady(Nanos time) const {
        const auto begun = static_cast<std::size_t>(begun_by(time));
        return begun > warm_up && time < all[begun - 1].issued.end;
    }
};

/// How many of the transfers that a step asked for began before the GPU came to that step.
inline std::uint64_t transfers_ahead_of(const trace::Trace& trace, const Step& step) {
    if (step.span.start <= step.issued.start) return 0;
    return static_cast<std::uint64_t>(std::ranges::count_if(
        trace::starting_in(trace.copies, trace::Span{step.issued.start, step.span.start - Nanos(1)}),
        [&](const trace::Copy& copy) {
            const Nanos asked = copy.call ? trace.calls[copy.call].span.start : Nanos::min();
            return trace::crosses_link(copy.direction) && asked >= step.issued.start &&
                   asked < step.issued.end;
        }));
}

struct TimeApart {
    Nanos start_up{};
    Nanos warm_up{};
    Nanos teardown{};
};

/// What lies outside the steady steps, in a run that goes from its first call to its last.
inline TimeApart time_apart(const Steps& steps, trace::Span run) {
    return {.start_up = std::max(steps.all.front().span.start - run.start, Nanos::zero()),
            .warm_up = steps.steady().front().span.start - steps.all.front().span.start,
            .teardown = std::max(run.end - steps.all.back().span.end, Nanos::zero())};
}

}  // namespace pinscope::analysis
