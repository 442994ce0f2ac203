#pragma once

#include "core/model/trace.hpp"

namespace pinscope::analysis {

/// A copy, kernel or memset.
struct DeviceOp {
    enum class Kind : std::uint8_t { copy, kernel, memset };

    trace::Span span;
    trace::Id<trace::Call> call;
    std::uint32_t row = 0;  ///< In the trace's list of its kind.
    Kind kind = Kind::copy;
};

trace::Id<trace::Stream> stream_of(const trace::Trace& trace, const DeviceOp& op);

/// One process's calls and device work, in order of time.
struct ProcessWork {
    std::vector<trace::Id<trace::Call>> calls;  ///< By start, without those below.
    /// By start: those that only order work, or look after device memory, and so say nothing of a copy beside
    /// them.
    std::vector<trace::Id<trace::Call>> bookkeeping;
    std::vector<DeviceOp> ops;        ///< By end.
    std::vector<Nanos> launch_times;  ///< When each launch was called.
    std::vector<trace::Span> loads;   ///< Calls that loaded code or made a context.
    std::vector<trace::Span> pauses;  ///< The tracer's, and the times between stretches.

    /// The work that ended within the span.
    [[nodiscard]] std::span<const DeviceOp> ending_in(trace::Span span) const;
    [[nodiscard]] bool launched_in(trace::Span span) const;
    [[nodiscard]] bool loaded_in(trace::Span span) const;
    /// The span's length without the pauses.
    [[nodiscard]] Nanos programs_time(trace::Span span) const;
};

/// By the process's row.
std::vector<ProcessWork> work_by_process(const trace::Trace& trace);

/// The longest process's time from its first work to its last, and its pinning before that, without loading
/// code or the tracer's time.
Nanos working_time(const trace::Trace& trace, std::span<const ProcessWork> processes);

}  // namespace pinscope::analysis
