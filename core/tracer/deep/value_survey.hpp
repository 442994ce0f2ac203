#pragma once

#include "core/model/trace.hpp"

namespace pinscope::capture {

/// Narrowing a smaller upload would gain less than the launch that widens it again costs.
inline constexpr Bytes least_surveyed = 256_KiB;

/// Reads a few thousand values, in short runs from all over a buffer of at least `least_surveyed`, and finds
/// the narrowest type that holds them all. The `seed` chooses the places. Memory that `may_vanish` is read
/// through the kernel, and gives none if that fails.
std::optional<trace::SampledValues> survey_values(trace::Address address, Bytes bytes, std::uint64_t seed,
                                                  bool may_vanish);

}  // namespace pinscope::capture
