#pragma once

#include <span>

#include "core/model/lab/results.hpp"

namespace pinscope::analysis {

/// The sizes over which one mode is the fastest, or level with the fastest.
struct Lead {
    std::string mode;
    Bytes from;
    Bytes to;
};

/// When the time spent on pinning is won back by faster passes.
struct Payback {
    std::string mode;
    std::optional<std::uint64_t> reuses;  ///< None if the mode is no faster than pageable.
};

struct Verdict {
    std::string kernel;
    Bytes size;  ///< The size that the winner and the paybacks are for.
    std::string winner;
    std::vector<std::string> level_with_winner;
    std::vector<Lead> leads;
    std::vector<Payback> paybacks;

    std::string headline;  ///< The winner, in one sentence.
    std::string detail;    ///< Where the winner changes, and when pinning pays.
};

/// By more than two sweeps differ, and more than the noise.
bool is_clearly_faster(const lab::Point& one, const lab::Point& other);

/// Judges the points of one kernel at `size`, or at their largest. Wrong results take no part.
std::optional<Verdict> judge(std::span<const lab::Point* const> points,
                             std::optional<Bytes> size = std::nullopt);

}  // namespace pinscope::analysis
