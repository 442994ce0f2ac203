#pragma once

#include "core/analysis/analysis.hpp"

namespace pinscope::test {

/// The recording that a schedule would leave: see schedule_notation.hpp. It is worked out forwards, by rules
/// of its own, so that a schedule and its fixed twin give the gain that the analysis should predict. Pageable
/// copies run at 10 GB/s, and pinned ones as in the bundled sweep.
class Simulated {
public:
    explicit Simulated(std::string_view schedule);

    /// As another profiler would have seen it: with no samples, no addresses and no order between streams.
    [[nodiscard]] Simulated imported() const;

    [[nodiscard]] const format::Recording& recording() const { return recording_; }
    [[nodiscard]] analysis::Analysis analysed(const analysis::Narrowing& narrowing = {}) const {
        return analysis::analyse(format::Document{.recording = recording_}, narrowing);
    }
    [[nodiscard]] Nanos duration() const { return recording_.trace->extent()->duration(); }

private:
    format::Recording recording_;
};

}  // namespace pinscope::test
