#include "core/model/lab/sampling.hpp"

#include <algorithm>
#include <cmath>

namespace pinscope::lab {
namespace {

Nanos quantile(const std::vector<Nanos>& sorted, double share) {
    const double position = share * static_cast<double>(sorted.size() - 1);
    const double below = as_double(sorted.at(static_cast<std::size_t>(std::floor(position))));
    const double above = as_double(sorted.at(static_cast<std::size_t>(std::ceil(position))));
    return Nanos(std::llround(std::lerp(below, above, position - std::floor(position))));
}

}  // namespace

double Timing::spread() const {
    return median > Nanos::zero() ? as_double(high - low) / as_double(median) : 0;
}

double Timing::noise() const {
    // For normal samples the range is 1.349 deviations, and a median's error is 1.253 times a mean's.
    return spread() / 1.349 * 1.253 / std::sqrt(std::max(1U, samples));
}

Timing summarise(std::vector<Nanos> samples) {
    std::ranges::sort(samples);
    return {.median = quantile(samples, 0.5),
            .low = quantile(samples, 0.25),
            .high = quantile(samples, 0.75),
            .samples = static_cast<std::uint32_t>(samples.size())};
}

Timing sample(const std::function<Nanos()>& pass, const SamplingRule& rule) {
    // A pass counts for at least this, so that the loops end whatever the clock says.
    constexpr Nanos least_step = std::chrono::microseconds(1);
    Nanos warmed{};
    for (std::uint32_t passes = 0; rule.warm_up.wants_more(passes, warmed); ++passes)
        warmed += std::max(pass(), least_step);

    std::vector<Nanos> samples;
    Nanos spent{};
    for (std::size_t wanted = 0;; wanted = samples.size() + 1 + samples.size() / 4) {
        while (samples.size() < wanted || rule.at_least.wants_more(samples.size(), spent)) {
            samples.push_back(pass());
            spent += std::max(samples.back(), least_step);
        }
        Timing timing = summarise(samples);
        timing.settled = timing.noise() <= rule.wanted_noise;
        if (timing.settled || spent >= rule.most_time) return timing;
    }
}

}  // namespace pinscope::lab
