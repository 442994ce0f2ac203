#pragma once

#include "core/analysis/boost_thresholds.hpp"
#include "core/analysis/cost_model.hpp"
#include "core/analysis/process_work.hpp"

namespace pinscope::analysis {

/// Between the GPU's timestamps and the CPU's.
inline constexpr Nanos clock_error = std::chrono::microseconds(20);
/// Up to this, a copy's time is nearly all that of making it.
inline constexpr Bytes tiny_copy = 64_KiB;

/// The time for which copy calls held their thread.
struct TimeSplit {
    Nanos waiting{};  ///< For earlier GPU work.
    Nanos staging{};  ///< Of pageable memory, on the CPU. Inferred: what a pinned copy would not have needed.
    Nanos transfer{};
    Nanos overhead{};  ///< The rest of a call that staged nothing.

    [[nodiscard]] Nanos total() const { return waiting + staging + transfer + overhead; }
    void operator+=(const TimeSplit& other) {
        waiting += other.waiting;
        staging += other.staging;
        transfer += other.transfer;
        overhead += other.overhead;
    }
};

/// What is known of a copy beyond its own record.
struct CopyFacts {
    trace::Span held;  ///< Its call, and a wait that follows at once; with no call, an instant at its start.
    TimeSplit split;
    trace::Address host_address = 0;  ///< 0 if unknown.
    trace::Id<trace::Call> wait;
    trace::Id<trace::Stack> stack;
    trace::Id<trace::Site> site;
    trace::Id<trace::HostBlock> block;
    trace::Id<trace::Process> process;
    trace::Flavour flavour = trace::Flavour::unknown;
    /// Hashing leaves the buffer in the CPU's caches, from where the link moves it up to three times as
    /// slowly.
    bool was_hashed = false;
    bool is_blocking = false;  ///< By the program's choice: a blocking call, or a wait at once.
};

inline bool crosses_link(const trace::Copy& copy) {
    return trace::crosses_link(copy.direction);
}

/// Whether its rows do not lie end to end in host memory, which makes a copy slow by itself.
inline bool has_gaps(const trace::Trace& trace, const trace::Copy& copy) {
    return copy.request && trace.requests[copy.request].reach != copy.bytes;
}

/// Null unless it is a 2D or 3D copy whose rows lie apart at either end.
inline const trace::CopyShape* shape_with_gaps(const trace::Trace& trace, const trace::Copy& copy) {
    const auto* shape = copy.request ? trace.shapes.find(trace.requests[copy.request].shape) : nullptr;
    return shape != nullptr && shape->has_gaps() ? shape : nullptr;
}

/// A recording, with what every part of the analysis needs to know of it.
struct Subject {
    explicit Subject(format::Recording recorded);

    [[nodiscard]] const trace::Trace& trace() const { return *recording.trace; }
    /// The line that locked a block.
    [[nodiscard]] trace::Id<trace::Site> site_of(trace::Id<trace::HostBlock> block) const {
        return block ? trace().site_of(trace().blocks[block].pinned_by) : trace::Id<trace::Site>{};
    }

    format::Recording recording;
    CostModel costs;
    boost::Thresholds boost_from;
    std::vector<ProcessWork> work;
    std::vector<CopyFacts> copies;  ///< Row for row with the trace's.
    trace::Span extent;
};

}  // namespace pinscope::analysis
