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

class Rounds {
public:
    explicit Rounds(const Comparison& comparison)
        : passes_(comparison.passes),
          rule_(&comparison.rule),
          turns_(passes_.size()),
          order_(passes_.size()) {
        std::iota(order_.begin(), order_.end(), 0U);
    }

    void play_one() {
        std::ranges::shuffle(order_, random_);
        for (const std::size_t index : order_) turns_[index].push_back(turn_of(index));
        ++played_;
        is_settled_ = played_ >= rule_->least_turns && std::ranges::all_of(turns_, [&](const auto& turns) {
                          return noise_of(turns) <= rule_->wanted_noise;
                      });
    }

    [[nodiscard]] bool is_settled() const { return is_settled_; }

    /// From 1 up, time is up.
    [[nodiscard]] double progress() const {
        return std::min(as_double(spent_) / as_double(rule_->most_time),
                        played_ < rule_->least_slow_turns ? 0.99 : 1.0);
    }

    void add_results(std::vector<Sampled>& results) const {
        for (const auto& turns : turns_) {
            results.push_back({.timing = undisturbed(turns), .turns = turns});
            results.back().timing.settled = noise_of(turns) <= rule_->tolerated_noise;
        }
    }

private:
    Nanos run(std::size_t index) {
        const auto [time, preparing] = passes_[index](played_);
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
    std::vector<std::vector<Nanos>> turns_;
    std::vector<std::size_t> order_;
    std::minstd_rand random_;
    Nanos spent_{};
    std::size_t played_ = 0;
    bool is_settled_ = false;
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
    std::vector<Nanos> fastest(
        std::min<std::size_t>(turns.size(), std::max<std::size_t>(divide_up(turns.size(), 10), 2)));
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

std::vector<Sampled> sample_in_turns(std::span<const Comparison> comparisons) {
    std::vector<Rounds> all(comparisons.begin(), comparisons.end());
    while (!std::ranges::all_of(all, &Rounds::is_settled)) {
        Rounds& behind = *std::ranges::min_element(all, {}, &Rounds::progress);
        if (behind.progress() >= 1) break;
        behind.play_one();
    }
    std::vector<Sampled> results;
    for (const Rounds& rounds : all) rounds.add_results(results);
    return results;
}

}  // namespace pinscope::lab
