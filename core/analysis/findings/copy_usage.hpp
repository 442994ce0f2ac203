#pragma once

#include "core/analysis/copy_facts.hpp"
#include "core/analysis/finding.hpp"

namespace pinscope::analysis {

/// Fewer copies than this may be a program setting up.
inline constexpr std::size_t fewest_in_a_loop = 10;

/// Of some rows of the trace's copies, in order of time.
CopyUsage usage_of(const Subject& subject, std::span<const std::uint32_t> rows);

/// The key with the greatest count; the empty key if there is none.
template <class Key, class Count>
Key most_usual(const std::map<Key, Count>& counts) {
    return counts.empty()
               ? Key{}
               : std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

}  // namespace pinscope::analysis
