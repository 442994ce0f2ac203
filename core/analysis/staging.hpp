#pragma once

#include "core/analysis/copy_facts.hpp"
#include "core/analysis/host_activity.hpp"

namespace pinscope::analysis {

/// Below this, the CPU's copy is lost among the calls.
inline constexpr Bytes least_staged = 1_MiB;

/// The CPU's copy into or out of a pinned buffer that a framework keeps for itself. No trace shows it, so its
/// place is inferred.
struct Staging {
    std::uint32_t copy = 0;
    trace::Id<trace::Thread> thread;  ///< The one that it held up.
    trace::Span span;                 ///< Empty if there was no room for it.
};

/// In the order of the copies.
std::vector<Staging> hidden_staging_of(const Subject& subject, const HostActivity& activity);

/// Of that copy; null if it had none.
inline const Staging* staging_of(std::span<const Staging> hidden, std::uint32_t copy) {
    const auto found = std::ranges::lower_bound(hidden, copy, {}, &Staging::copy);
    return found != hidden.end() && found->copy == copy ? &*found : nullptr;
}

inline Nanos staging_time(std::span<const Staging> hidden, std::uint32_t copy) {
    const Staging* staging = staging_of(hidden, copy);
    return staging != nullptr ? staging->span.duration() : Nanos::zero();
}

}  // namespace pinscope::analysis
