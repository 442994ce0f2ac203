#include "core/analysis/steps/find_steps.hpp"

#include "core/analysis/steps/step_ranges.hpp"

namespace pinscope::analysis {
namespace {

std::vector<Nanos> durations_of(std::span<const Step> steps) {
    std::vector<Nanos> times;
    times.reserve(steps.size());
    for (const Step& step : steps) times.push_back(step.span.duration());
    return times;
}

/// When a call, and the waits that come straight after it, were over.
Nanos end_with_waits(const Subject& subject, trace::Id<trace::Call> id, Nanos done) {
    const auto& trace = subject.trace();
    const trace::Call& last = trace.calls[id];
    const auto& calls = subject.work[trace.process_of(last).index].calls;
    Nanos end = last.span.end;
    for (auto next = std::ranges::upper_bound(calls, last.span.start, {},
                                              [&](auto it) { return trace.calls[it].span.start; });
         next != calls.end(); ++next) {
        const trace::Call& call = trace.calls[*next];
        if (call.span.start > std::max(end, done) + shortest_gap) break;
        if (call.thread != last.thread) continue;
        if (call.kind != trace::CallKind::wait) break;
        end = call.span.end;
    }
    return end;
}

Steps steps_in(const Subject& subject, const WorkPattern& pattern, const WorkPattern::Places& bounds) {
    const auto& items = pattern.items();
    Steps steps;
    steps.all.reserve(bounds.size());
    for (std::size_t at = 0; at + 1 < bounds.size(); ++at) {
        const auto& last = items[bounds[at + 1] - 1];
        const bool is_last = at + 2 == bounds.size();
        steps.all.push_back(
            {.issued = {items[bounds[at]].issued, is_last ? end_with_waits(subject, last.call, last.done)
                                                          : items[bounds[at + 1]].issued}});
    }
    return steps;
}

/// A step does not reach over time that was not recorded, nor begin before the GPU is done with the one
/// before.
void place_in_time(Steps& steps, const WorkPattern& pattern, std::span<const trace::Span> parts) {
    const auto reached = [&](Nanos issued) {
        const std::uint32_t place = pattern.place_of(issued);
        return place > 0 ? std::max(issued, pattern.items()[place - 1].done) : issued;
    };
    for (Step& step : steps.all) {
        const auto next = std::ranges::upper_bound(parts, step.issued.start, {}, &trace::Span::end);
        if (next != parts.end() && next + 1 != parts.end() && step.issued.end >= (next + 1)->start)
            step.issued.end = next->end;
        step.span = {reached(step.issued.start), reached(step.issued.end)};
    }
}

/// Up to the last of the early steps that loaded code, or was slower than nearly all the later ones.
std::size_t warm_up_of(const Subject& subject, const ThreadGroups& threads, std::span<const Step> steps) {
    constexpr std::size_t fewest_to_judge = 4;
    if (steps.size() < fewest_to_judge) return 0;
    const std::size_t early = std::min(std::max<std::size_t>(steps.size() / 10, 4), steps.size() / 2);
    auto later = durations_of(steps.subspan(early));
    const auto slow = later.begin() + std::ssize(later) * 19 / 20;
    std::ranges::nth_element(later, slow);
    const auto& work = subject.work[threads.leading.front().process.index];
    const bool always_loads =
        work.loaded_in({steps[steps.size() * 3 / 4].issued.start, steps.back().issued.start});
    std::size_t warm_up = 0;
    for (std::size_t at = 0; at < early; ++at) {
        // The further from the start, the more it takes: a busy host slows any step.
        const Nanos limit = at <= warm_up ? *slow * 5 / 4 : *slow * 3 + std::chrono::milliseconds(1);
        if (steps[at].span.duration() > limit || (!always_loads && work.loaded_in(steps[at].issued)))
            warm_up = at + 1;
    }
    return warm_up;
}

}  // namespace

Nanos Steps::median() const {
    auto times = durations_of(steady());
    const auto upper = times.begin() + std::ssize(times) / 2;
    std::ranges::nth_element(times, upper);
    return times.size() % 2 == 1 ? *upper : (*upper + *std::max_element(times.begin(), upper)) / 2;
}

Nanos Steps::mean() const {
    Nanos sum{};
    for (const Step& step : steady()) sum += step.span.duration();
    return sum / std::ssize(steady());
}

std::vector<trace::Span> recorded_parts(const trace::Trace& trace, const ThreadGroups& threads) {
    std::vector<std::vector<trace::Span>> stretches(trace.processes.size());
    for (const auto& [span, process] : trace.stretches) stretches[process.index].push_back(span);
    std::vector<trace::Span> parts;
    for (const auto& team : threads.leading) {
        const auto& own = stretches[team.process.index];
        const std::size_t first = parts.size();
        for (const trace::Span span : own) {
            if (span.overlap(team.life) > Nanos::zero())
                parts.push_back({std::max(span.start, team.life.start), std::min(span.end, team.life.end)});
        }
        if (parts.size() == first) parts.push_back(team.life);
        parts.back().end = team.life.end;
    }
    return parts;
}

std::optional<Steps> find_steps(const Subject& subject, const DependencyGraph& graph,
                                const ThreadGroups& threads) {
    const WorkPattern pattern(subject.trace(), graph, threads);
    if (pattern.items().empty()) return std::nullopt;
    const auto bounds = pattern.step_bounds();
    auto steps = marked_steps(subject.trace(), threads, pattern, bounds.empty() ? 0 : bounds.size() - 1);
    if (!steps && bounds.empty()) return std::nullopt;
    if (!steps) steps = steps_in(subject, pattern, bounds);
    place_in_time(*steps, pattern, recorded_parts(subject.trace(), threads));
    steps->warm_up = warm_up_of(subject, threads, steps->all);
    return steps;
}

}  // namespace pinscope::analysis
