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

/// An autotuner makes and frees buffers for each kernel that it tries, and no program can help that. A loop
/// of the program's own loads code only in its first round.
inline bool is_amid_tuning(const ProcessWork& work, trace::Span span, std::size_t blocks) {
    constexpr std::size_t fewest_loads = 3;
    constexpr std::size_t most_blocks_for_a_load = 4;
    const auto loads =
        static_cast<std::size_t>(std::ranges::lower_bound(work.loads, span.end, {}, &trace::Span::start) -
                                 std::ranges::lower_bound(work.loads, span.start, {}, &trace::Span::start));
    return loads >= fewest_loads && blocks <= most_blocks_for_a_load * loads;
}

/// Giving memory back waits for the GPU, and that part stays.
inline trace::Span without_waiting(const ProcessWork& work, trace::Span release) {
    const auto ops = work.ending_in(release);
    return {ops.empty() ? release.start : ops.back().span.end, release.end};
}

}  // namespace pinscope::analysis
