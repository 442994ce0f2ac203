#pragma once

#include "core/analysis/schedule.hpp"

namespace pinscope::analysis {

/// What time went on.
enum class Part : std::uint8_t { kernels, transfers, launches, host, unknown };
inline constexpr std::array all_parts{Part::kernels, Part::transfers, Part::launches, Part::host,
                                      Part::unknown};

std::string_view name(Part part);

/// A piece of the critical path: a task, or the time before it.
struct PathPiece {
    trace::Span span;
    Part part = Part::unknown;
    TaskId task;
    trace::Id<trace::Call> call;  ///< The task's.
    bool is_between_calls = false;
    bool is_tracers = false;
};

/// The chain of work and waits that the leading threads' end hangs on, from the last piece to the first.
void walk_critical_path(const Subject& subject, const Schedule& schedule,
                        const std::function<void(const PathPiece&)>& visit);

}  // namespace pinscope::analysis
