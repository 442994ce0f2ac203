#include "core/analysis/run_change.hpp"

#include <cmath>

#include "core/analysis/steps/slow_steps.hpp"

namespace pinscope::analysis {
namespace {

/// One run of a program differs from the next by about one part in so many, which no one run's steps can
/// show.
constexpr int between_runs = 30;
/// Neighbouring steps are slow together, so the error is taken from the means of so many stretches of them.
constexpr std::size_t most_blocks = 8;
constexpr double standard_errors = 2.5;

/// How much of the mean step is what steps took beyond `most`.
Nanos mean_beyond(const Steps& steps, Nanos most) {
    Nanos beyond{};
    for (const Step& step : steps.steady())
        beyond += step.span.duration() - std::min(step.span.duration(), most);
    return beyond / std::ssize(steps.steady());
}

/// With every step cut to `most`.
double squared_error_of_mean(const Steps& steps, Nanos most) {
    const auto steady = steps.steady();
    const std::size_t blocks = std::min(steady.size(), most_blocks);
    if (blocks < 2) return 0;
    const double mean = as_double(steps.mean() - mean_beyond(steps, most));
    double squares = 0;
    for (std::size_t block = 0; block < blocks; ++block) {
        const std::size_t first = steady.size() * block / blocks;
        const std::size_t count = steady.size() * (block + 1) / blocks - first;
        double sum = 0;
        for (const Step& step : steady.subspan(first, count))
            sum += as_double(std::min(step.span.duration(), most));
        squares += std::pow(sum / static_cast<double>(count) - mean, 2);
    }
    return squares / static_cast<double>(blocks * (blocks - 1));
}

/// A save that both runs make is no noise, though it looks like it. So the slow steps may instead be set
/// apart, with all of the difference between their shares taken for noise.
Nanos noise_between(const Steps& before, const Steps& after) {
    const auto noise_up_to = [&](Nanos most_before, Nanos most_after) {
        const double error =
            std::sqrt(squared_error_of_mean(before, most_before) + squared_error_of_mean(after, most_after));
        return Nanos(std::llround(standard_errors * error)) +
               std::chrono::abs(mean_beyond(before, most_before) - mean_beyond(after, most_after));
    };
    return std::min(noise_up_to(Nanos::max(), Nanos::max()),
                    noise_up_to(slow_from(before), slow_from(after)));
}

/// A fix may change the pattern, so that another loop is taken for the step. The steps' kernels then tell.
bool have_like_steps(const RecordingAnalysis& before, const RecordingAnalysis& after) {
    if (!before.steps || !after.steps) return false;
    if (before.steps->source != Steps::Source::pattern && before.steps->range == after.steps->range)
        return true;
    const auto are_near = [](double one, double other) {
        return std::max(one, other) <= 1.5 * std::min(one, other);
    };
    const auto count = [](const RecordingAnalysis& it) { return static_cast<double>(it.steps->all.size()); };
    const auto kernels = [](const RecordingAnalysis& it) {
        return static_cast<double>(it.budget->kernels) / static_cast<double>(it.steps->steady().size());
    };
    if (count(before) == count(after)) return true;
    return before.budget && after.budget && are_near(kernels(before), kernels(after));
}

/// That which a steady step does is in the step's time. Ranks pin side by side.
Nanos pinning_outside_steps(const RecordingAnalysis& recording) {
    const auto& trace = recording.trace();
    std::vector<Nanos> times(trace.processes.size());
    for (const trace::Call& call : trace.calls) {
        const bool pins = call.kind == trace::CallKind::pin || call.kind == trace::CallKind::unpin;
        if (pins && !call.is_outside && !recording.steps->is_steady(call.span.start))
            times[trace.process_of(call).index] += call.span.duration();
    }
    return std::ranges::max(times);
}

}  // namespace

std::optional<RunChange> change_between(const RecordingAnalysis& before, const RecordingAnalysis& after,
                                        bool hold_like_work, bool fixed_outside_steps) {
    const Nanos earlier = working_time(before.trace(), before.subject->work);
    const Nanos later = working_time(after.trace(), after.subject->work);
    if (!have_like_steps(before, after)) {
        if (!hold_like_work || earlier == Nanos::zero() || later == Nanos::zero()) return std::nullopt;
        return RunChange{.before = earlier,
                         .after = later,
                         .noise = std::max(earlier, later) / between_runs,
                         .saved = earlier - later};
    }
    RunChange change{.is_by_step = true,
                     .before = before.steps->mean(),
                     .after = after.steps->mean(),
                     .steps = before.steps->all.size()};
    change.noise = std::max(noise_between(*before.steps, *after.steps),
                            std::max(change.before, change.after) / between_runs);
    const auto steps = std::ssize(before.steps->all);
    // What a run does once, such as compiling, varies by seconds. So it counts only if that is what was
    // fixed.
    const Nanos in_steps = (change.before - change.after) * steps;
    change.is_outside_pinning = !hold_like_work || !fixed_outside_steps;
    change.saved = change.is_outside_pinning
                       ? in_steps + pinning_outside_steps(before) - pinning_outside_steps(after)
                       : earlier - later + change.after * (std::ssize(after.steps->all) - steps);
    change.outside_steps = change.saved - in_steps;
    return change;
}

}  // namespace pinscope::analysis
