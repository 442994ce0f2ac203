#pragma once

#include <functional>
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

/// How long to go on: for `passes` and for `time`, though slow passes stop at `few_passes` after `long_time`.
struct Effort {
    std::size_t passes = 0;
    Nanos time{};
    std::size_t few_passes = 0;
    Nanos long_time{};

    [[nodiscard]] bool wants_more(std::size_t done, Nanos spent) const {
        return done < few_passes || (spent < long_time && (done < passes || spent < time));
    }
};

struct SamplingRule {
    using Ms = std::chrono::milliseconds;
    Effort warm_up{.passes = 3, .time = Ms(2), .few_passes = 1, .long_time = Ms(30)};
    Effort at_least{.passes = 15, .time = Ms(8), .few_passes = 5, .long_time = Ms(150)};
    double wanted_noise = 0.005;
    Nanos most_time = Ms(100);
};

/// Warms up, then repeats `pass`, which returns the time that it took, until the noise is low or time is up.
Timing sample(const std::function<Nanos()>& pass, const SamplingRule& rule = {});

}  // namespace pinscope::lab
