#pragma once

#include <algorithm>
#include <iterator>

// Searches that touch no far memory, which keeps a walk over ten million rows linear.
namespace pinscope::analysis {

/// A partition point that is likely to be near the start.
auto gallop(auto first, const auto& last, auto holds) {
    std::ptrdiff_t step = 1;
    for (; step < last - first && holds(first[step]); step *= 2) first += step;
    return std::partition_point(first, first + std::min(step, last - first), holds);
}

/// A partition point that is likely to be near the last one found. Any `last_found` gives the right answer.
auto search_near(const auto& rows, std::ptrdiff_t& last_found, auto holds) {
    auto at = rows.begin() + std::min(last_found, std::ssize(rows));
    const auto fails = [&](const auto& row) { return !holds(row); };
    at = at != rows.end() && holds(*at) ? gallop(at, rows.end(), holds)
                                        : gallop(std::reverse_iterator(at), rows.rend(), fails).base();
    last_found = at - rows.begin();
    return at;
}

}  // namespace pinscope::analysis
