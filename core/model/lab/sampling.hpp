#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/base/units.hpp"

namespace pinscope::lab {

struct Timing {
    Nanos median{};
    Nanos low{};   ///< The first quartile.
    Nanos high{};  ///< The third quartile.
    std::uint32_t samples = 0;
    bool settled = false;  ///< False if time ran out before the noise was low.

    /// The interquartile range as a share of the median.
    [[nodiscard]] double spread() const;

    /// The standard error of the median, as a share of it.
    [[nodiscard]] double noise() const;

    bool operator==(const Timing&) const = default;
};

/// Of at least one sample.
Timing summarise(std::vector<Nanos> samples);

/// Of the fastest quarter of at least one turn. Other work on the machine only ever slows a turn, and comes
/// and goes, so the median of all turns does not repeat.
Timing undisturbed(std::span<const Nanos> turns);

/// The error of that timing, as a share of it: at least half the gap between the early turns and the late.
double noise_of(std::span<const Nanos> turns);

struct SamplingRule {
    /// A turn repeats a quick pass for this long, and counts as their median.
    Nanos turn = std::chrono::microseconds(200);
    /// A turn's first passes feel what the mode before left in the caches, and wake helper threads. Those
    /// that end within this time are not timed.
    Nanos warm_up = std::chrono::milliseconds(2);
    std::size_t least_turns = 16;
    std::size_t least_slow_turns = 4;  ///< Even when time is up.
    double wanted_noise = 0.004;
    double tolerated_noise = 0.01;  ///< When time is up, a mode counts as settled within this.
    /// A settled mode leaves the time to the others, but for one round in so many.
    std::size_t settled_round = 4;
    Nanos most_time = std::chrono::milliseconds(500);
};

struct Sampled {
    Timing timing;
    std::vector<Nanos> turns;
};

struct PassTime {
    Nanos pass;
    Nanos preparing{};  ///< Counts only against the time limit.
};
using TimedPass = std::function<PassTime()>;

/// Gives the passes turns, in another order each round, so that the host's swings hit them alike, until all
/// are settled or time is up.
std::vector<Sampled> sample_in_turns(std::span<const TimedPass> passes, const SamplingRule& rule = {});

}  // namespace pinscope::lab
