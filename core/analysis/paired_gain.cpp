#include "core/analysis/paired_gain.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <vector>

namespace pinscope::analysis {
namespace {

/// Less is not worth another way of starting the program.
constexpr double least_speedup_worth_a_word = 1.02;
/// One run in so many rounds may be far off, which swamps their variance. That all agree is then proof
/// enough.
constexpr std::size_t rounds_for_agreement = 5;

double median_over(std::span<const TimedPair> rounds, const auto& value_of) {
    std::vector<double> values;
    for (const TimedPair& round : rounds) values.push_back(std::invoke(value_of, round));
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// Student's test on the logarithms, at 95%.
bool differs_from_one(std::span<const TimedPair> rounds) {
    constexpr std::array limits{12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23};
    const auto count = static_cast<double>(rounds.size());
    double mean = 0;
    for (const TimedPair& round : rounds) mean += std::log(round.speedup()) / count;
    double squares = 0;
    for (const TimedPair& round : rounds) squares += std::pow(std::log(round.speedup()) - mean, 2);
    return std::abs(mean) > limits.at(std::min(rounds.size() - 2, limits.size() - 1)) *
                                std::sqrt(squares / (count * (count - 1)));
}

}  // namespace

PairedGain gain_over(std::span<const TimedPair> rounds) {
    const auto median_time = [&](const auto& time_of) {
        return Nanos(
            std::llround(median_over(rounds, [&](const TimedPair& it) { return as_double(time_of(it)); })));
    };
    const auto [least, most] = std::ranges::minmax(rounds, {}, &TimedPair::speedup);
    PairedGain gain{.plain = median_time(std::mem_fn(&TimedPair::plain)),
                    .changed = median_time(std::mem_fn(&TimedPair::changed)),
                    .saved = median_time([](const TimedPair& it) { return it.plain - it.changed; }),
                    .speedup = median_over(rounds, &TimedPair::speedup),
                    .least_speedup = least.speedup(),
                    .most_speedup = most.speedup()};
    if (rounds.size() < 2) return gain;
    const bool all_agree =
        rounds.size() >= rounds_for_agreement && (gain.least_speedup > 1 || gain.most_speedup < 1);
    gain.verdict = PairedGain::Verdict::level;
    if (std::max(gain.speedup, 1 / gain.speedup) >= least_speedup_worth_a_word &&
        (all_agree || differs_from_one(rounds)))
        gain.verdict = gain.speedup > 1 ? PairedGain::Verdict::faster : PairedGain::Verdict::slower;
    return gain;
}

}  // namespace pinscope::analysis
