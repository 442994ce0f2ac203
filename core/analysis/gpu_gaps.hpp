#pragma once

#include "core/analysis/copy_facts.hpp"

namespace pinscope::analysis {

/// What the host did, at one line, while its process had no work on the GPU.
struct GapRow {
    trace::Id<trace::Site> site;      ///< None for the time that no sample or call explains.
    trace::Id<trace::Frame> inside;   ///< What the line had called: a framework's function if there is one.
    trace::Id<trace::Stack> stack{};  ///< The one seen for longest.
    std::uint64_t count = 0;          ///< Of gaps.
    Nanos idle{};
    Nanos longest{};  ///< Within one gap.
};

/// Below this a gap is too short to be sampled.
inline constexpr Nanos shortest_gap = std::chrono::microseconds(200);

/// Between each process's first work and its last, the longest first. Needs Capability::host_samples.
std::vector<GapRow> gaps_by_site(const Subject& subject);

}  // namespace pinscope::analysis
