#pragma once

#include "core/analysis/graph/critical_path.hpp"

namespace pinscope::analysis {

class TimeParts {
public:
    Nanos& operator[](Part part) { return times_.at(static_cast<std::size_t>(part)); }
    Nanos operator[](Part part) const { return times_.at(static_cast<std::size_t>(part)); }
    [[nodiscard]] Nanos total() const { return std::accumulate(times_.begin(), times_.end(), Nanos::zero()); }

private:
    std::array<Nanos, all_parts.size()> times_{};
};

/// Where the host spent time on the critical path. With no line and no range, it is not known where.
struct HostCause {
    trace::Id<trace::Site> site{};
    trace::Id<trace::Stack> stack{};
    trace::Id<trace::Frame> inside{};
    trace::TextId range{};
    Activity::Loader loader = Activity::Loader::none;
    Nanos time{};
    Nanos waiting{};  ///< Of that time.
};

/// A steady step that took far longer than most, and how it differs from them.
struct SlowStep {
    std::size_t number = 0;
    Nanos time{};
    Part part = Part::unknown;  ///< That grew most.
    Nanos growth{};
    std::optional<HostCause> host{};
    std::int64_t more_kernels = 0;
    std::int64_t more_copies = 0;
    bool loaded_code = false;
};

/// What the steady state's time went on, in order of time.
struct CriticalPath {
    struct Run {
        trace::Span span;
        Part part = Part::unknown;
    };

    std::vector<Run> runs;
    std::vector<PathPiece> host;
    std::vector<TimeParts> steps;  ///< Of each steady step.
};

/// The steady state, split along its critical path.
struct TimeBudget {
    TimeParts parts;
    Part bottleneck = Part::unknown;
    std::shared_ptr<const CriticalPath> path;
    Nanos in_tracer{};  ///< Hashing, which is in the unknown part.

    std::vector<HostCause> host;  ///< The longest first.
    /// For so long, input came only as the program waited for it. Whatever else is made faster, it waits the
    /// longer.
    Nanos paced{};
    Nanos unpaced_waiting{};  ///< Of the host, for something that the trace does not show.
    bool has_loader_workers = false;

    trace::Id<trace::Site> longest_transfer_site;
    trace::TextId longest_kernel;
    Nanos in_longest_kernel{};
    Nanos in_mapped_kernels{};  ///< That were given host memory, and so may have waited for the link.
    Nanos in_collectives{};
    Nanos kernels_ran{};        ///< On the critical path or beside it.
    std::uint64_t kernels = 0;  ///< That the leading threads launched.

    std::vector<SlowStep> slow_steps;  ///< The slowest few, in order of time.
    std::size_t slow_step_count = 0;
    Nanos slow_from = Nanos::max();  ///< A longer step is slow.

    [[nodiscard]] Nanos programs_own(Part part) const {
        return parts[part] - (part == Part::unknown ? in_tracer : Nanos::zero());
    }
    [[nodiscard]] bool is_paced() const { return 2 * paced > parts.total(); }
};

/// None if the recording lacks the kernels, or has no work on the GPU whose call is known.
std::optional<TimeBudget> budget_of(const Subject& subject, const Schedule& schedule);

}  // namespace pinscope::analysis
