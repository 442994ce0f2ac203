#pragma once

#include <map>

#include "core/analysis/process_work.hpp"

// What the checks for churn share.
namespace pinscope::analysis {

/// Plays a pool that keeps what is given back. It takes the blocks in the order of their allocation.
class BlockPool {
public:
    /// Whether a block that was given back earlier could have stood in for this one.
    bool could_serve(const trace::Trace& trace, Bytes bytes, trace::Id<trace::Call> allocation,
                     trace::Id<trace::Call> release) {
        const bool has_one = !kept_.empty() && kept_.begin()->first <= trace.calls[allocation].span.start;
        const Bytes kept = has_one ? kept_.extract(kept_.begin()).mapped() : 0_B;
        if (release) kept_.emplace(trace.calls[release].span.end, std::max(kept, bytes));
        return kept >= bytes;
    }

private:
    std::multimap<Nanos, Bytes> kept_;  ///< By when each was given back.
};

/// Giving memory back waits for the GPU, and that part stays.
inline trace::Span without_waiting(const ProcessWork& work, trace::Span release) {
    const auto ops = work.ending_in(release);
    return {ops.empty() ? release.start : ops.back().span.end, release.end};
}

}  // namespace pinscope::analysis
