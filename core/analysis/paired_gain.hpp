#pragma once

#include <span>

#include "core/base/units.hpp"

namespace pinscope::analysis {

/// Two runs of a program that were made one straight after the other.
struct TimedPair {
    Nanos plain{};
    Nanos changed{};

    [[nodiscard]] double speedup() const { return as_double(plain) / as_double(std::max(changed, Nanos(1))); }
};

/// What rounds of such pairs show. A host drifts, so each run is only held against its own partner.
struct PairedGain {
    enum class Verdict : std::uint8_t { faster, slower, level, unsure };

    Verdict verdict = Verdict::unsure;  ///< One round has no spread to go by.
    // Medians.
    Nanos plain{};
    Nanos changed{};
    Nanos saved{};
    double speedup = 1;
    // Of the rounds.
    double least_speedup = 1;
    double most_speedup = 1;
};

/// There is at least one round.
PairedGain gain_over(std::span<const TimedPair> rounds);

}  // namespace pinscope::analysis
