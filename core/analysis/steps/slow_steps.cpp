#include "core/analysis/steps/slow_steps.hpp"

#include "core/analysis/host_causes.hpp"

namespace pinscope::analysis {
namespace {

constexpr std::size_t most_slow_steps = 8;
/// A busy host's scheduler adds less than this to a step, however short.
constexpr Nanos least_slowness = std::chrono::milliseconds(1);

auto middle_of(std::span<const StepFacts> facts, auto key) {
    std::vector<decltype(key(facts.front()))> values;
    values.reserve(facts.size());
    for (const StepFacts& step : facts) values.push_back(key(step));
    const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

}  // namespace

Nanos slow_from(const Steps& steps) {
    const Nanos median = steps.median();
    return median + std::max(median / 2, least_slowness);
}

void add_slow_steps(const Subject& subject, const Schedule& schedule, std::span<const StepFacts> facts,
                    std::span<const PathPiece> host, TimeBudget& budget) {
    const Steps& steps = *schedule.steps;
    budget.slow_from = slow_from(steps);
    const auto time_of = [&](std::size_t at) { return steps.steady()[at].span.duration(); };
    std::vector<std::size_t> slow;
    for (std::size_t at = 0; at < facts.size(); ++at) {
        if (time_of(at) > budget.slow_from) slow.push_back(at);
    }
    budget.slow_step_count = slow.size();
    if (slow.empty()) return;
    std::ranges::stable_sort(slow, std::greater(), time_of);
    slow.resize(std::min(slow.size(), most_slow_steps));
    std::ranges::sort(slow);

    StepFacts usual{.parts = {},
                    .kernels = middle_of(facts, [](const StepFacts& it) { return it.kernels; }),
                    .copies = middle_of(facts, [](const StepFacts& it) { return it.copies; })};
    for (const Part part : all_parts)
        usual.parts[part] = middle_of(facts, [&](const StepFacts& it) { return it.parts[part]; });
    for (const std::size_t at : slow) {
        const Step& step = steps.steady()[at];
        const auto growth = [&](Part part) { return facts[at].parts[part] - usual.parts[part]; };
        const Part part = std::ranges::max(all_parts, {}, growth);
        SlowStep& row = budget.slow_steps.emplace_back(
            SlowStep{.number = steps.first_number + steps.warm_up + at,
                     .time = time_of(at),
                     .part = part,
                     .growth = growth(part),
                     .more_kernels = facts[at].kernels - usual.kernels,
                     .more_copies = facts[at].copies - usual.copies,
                     .loaded_code = std::ranges::any_of(schedule.threads.leading, [&](const auto& team) {
                         return subject.work[team.process.index].loaded_in(step.issued);
                     })});
        if (part != Part::host) continue;
        const auto start = [](const PathPiece& piece) { return piece.span.start; };
        const auto causes = host_causes(subject.trace(), schedule.activity,
                                        {std::ranges::lower_bound(host, step.span.start, {}, start),
                                         std::ranges::lower_bound(host, step.span.end, {}, start)});
        if (!causes.empty()) row.host = causes.front();
    }
}

}  // namespace pinscope::analysis
