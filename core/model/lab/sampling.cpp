#include "core/model/lab/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace pinscope::lab {
namespace {

/// A pass counts for at least this, so that the loops end whatever the clock says.
constexpr Nanos least_step = std::chrono::microseconds(1);

Nanos quantile(const std::vector<Nanos>& sorted, double share) {
    const double position = share * static_cast<double>(sorted.size() - 1);
    const double below = as_double(sorted.at(static_cast<std::size_t>(std::floor(position))));
    const double above = as_double(sorted.at(static_cast<std::size_t>(std::ceil(position))));
    return Nanos(std::llround(std::lerp(below, above, position - std::floor(position))));
}

class Contest {
public:
    Contest(std::span<const TimedPass> passes, const SamplingRule& rule)
        : passes_(passes), rule_(&rule), results_(passes.size()), order_(passes.size()) {
        std::iota(order_.begin(), order_.end(), 0U);
        // A first pass loads code and touches pages, and its time says nothing.
        for (const TimedPass& pass : passes) pass();
    }

    std::vector<Sampled> play() {
        for (std::size_t round = 0; !is_over(round); ++round) {
            std::ranges::shuffle(order_, random_);
            for (const std::size_t index : order_) {
                Sampled& result = results_[index];
                if (result.timing.settled && round % rule_->settled_round != 0) continue;
                result.turns.push_back(turn_of(index));
                result.timing = undisturbed(result.turns);
                result.timing.settled = result.turns.size() >= rule_->least_turns &&
                                        noise_of(result.turns) <= rule_->wanted_noise;
            }
        }
        for (Sampled& result : results_)
            result.timing.settled = noise_of(result.turns) <= rule_->tolerated_noise;
        return results_;
    }

private:
    [[nodiscard]] bool is_over(std::size_t rounds) const {
        return (spent_ >= rule_->most_time && rounds >= rule_->least_slow_turns) ||
               std::ranges::all_of(results_, [](const Sampled& it) { return it.timing.settled; });
    }

    Nanos run(std::size_t index) {
        const auto [time, preparing] = passes_[index]();
        spent_ += std::max(time, least_step) + preparing;
        return std::max(time, least_step);
    }

    Nanos turn_of(std::size_t index) {
        Nanos warmed = run(index);
        if (warmed >= rule_->warm_up) return warmed;
        while (warmed < rule_->warm_up) warmed += run(index);
        std::vector<Nanos> times;
        for (Nanos timed{}; timed < rule_->turn;) timed += times.emplace_back(run(index));
        return summarise(std::move(times)).median;
    }

    std::span<const TimedPass> passes_;
    const SamplingRule* rule_;
    std::vector<Sampled> results_;
    std::vector<std::size_t> order_;
    std::minstd_rand random_;
    Nanos spent_{};
};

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

Timing undisturbed(std::span<const Nanos> turns) {
    std::vector<Nanos> fastest(divide_up(turns.size(), 4));
    std::ranges::partial_sort_copy(turns, fastest);
    return summarise(std::move(fastest));
}

double noise_of(std::span<const Nanos> turns) {
    const Timing whole = undisturbed(turns);
    if (turns.size() < 2) return whole.noise();
    const Nanos gap = undisturbed(turns.first(turns.size() / 2)).median -
                      undisturbed(turns.subspan(turns.size() / 2)).median;
    return std::max(whole.noise(), std::abs(as_double(gap)) / 2 / as_double(whole.median));
}

std::vector<Sampled> sample_in_turns(std::span<const TimedPass> passes, const SamplingRule& rule) {
    return Contest(passes, rule).play();
}

}  // namespace pinscope::lab
