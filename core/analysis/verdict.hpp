#pragma once

#include <span>

#include "core/model/lab/results.hpp"
#include "kernels/catalog.hpp"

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

    /// The winner's speed over pageable's, or else over the slowest mode's. None if all are level.
    std::optional<double> lead{};
    std::string lead_over{};

    std::string headline;    ///< The winner, in one sentence.
    std::string on_rivals;   ///< What is level with it, and where the winner changes.
    std::string on_pinning;  ///< When pinning pays.

    [[nodiscard]] std::string detail() const;
};

/// Null unless its kernel is there to show the cost of one access.
const kernels::Access* access_of(const lab::Point& point);
/// What its kernel is judged by: the time of a pass or, if the copies are beside the point, of the kernel.
Nanos judged_time(const lab::Point& point);
/// That over its accesses, in nanoseconds, for a kernel that is there to show the cost of one.
std::optional<double> time_per_access(const lab::Point& point);

/// The passes after which its extra cost of pinning is won back. None if its pass is not clearly faster.
std::optional<std::uint64_t> reuses_to_pay(const lab::Point& point, const lab::Point& pageable);

/// By more than two sweeps differ, and more than the noise.
bool is_clearly_faster(const lab::Point& one, const lab::Point& other);
/// Likewise, by the time that their kernel is judged by.
bool beats(const lab::Point& one, const lab::Point& other);

/// Judges the points of one kernel at `size`, or at their largest. Wrong results take no part.
std::optional<Verdict> judge(std::span<const lab::Point* const> points,
                             std::optional<Bytes> size = std::nullopt);

}  // namespace pinscope::analysis
