#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/base/units.hpp"

namespace pinscope::lab {

/// A smaller pass is over before other work gets in its way.
inline constexpr Bytes disturbed_from = 4_MiB;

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

/// Of the fastest tenth of the turns, and of two if there are as many. Other work on the machine only ever
/// slows a turn, and comes and goes, so the median of all turns does not repeat.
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
/// Is told the number of the turn that it is part of.
using TimedPass = std::function<PassTime(std::size_t turn)>;

/// The modes of one size.
struct Comparison {
    std::vector<TimedPass> passes;
    SamplingRule rule{};
};

/// In a round each pass of a comparison has a turn, in another order each time, so that the host's swings
/// hit them alike. The comparisons' rounds are spread evenly over the whole time, which ends early only if
/// all are settled. Returns a result for each pass, in the order given.
std::vector<Sampled> sample_in_turns(std::span<const Comparison> comparisons);

}  // namespace pinscope::lab
