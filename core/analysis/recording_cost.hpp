#pragma once

#include "core/analysis/copy_facts.hpp"

namespace pinscope::analysis {

/// What recording took from the threads of the process that it cost most. A program that waits for its GPU
/// loses less than this.
struct RecordingCost {
    Nanos measured{};  ///< In the tracer's callbacks, and in hashing.
    Nanos inferred{};  ///< In CUPTI, which no clock of ours sees.
    Nanos recorded{};  ///< The time in which the process was recorded and at work.

    [[nodiscard]] Nanos total() const { return measured + inferred; }
    [[nodiscard]] std::string describe() const;
};

/// What each call would be shorter by, untraced; empty if the cost of tracing is not known.
std::vector<Nanos> tracing_time_by_call(const Subject& subject);

/// None if the tracer did not time itself, or nothing ran.
std::optional<RecordingCost> cost_of_recording(const Subject& subject);

}  // namespace pinscope::analysis
