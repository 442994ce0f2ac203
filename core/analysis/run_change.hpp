#pragma once

#include "core/analysis/recording_analysis.hpp"

namespace pinscope::analysis {

/// How the time changed from one recording to another.
struct RunChange {
    /// The mean steady step, where both have steps of one kind; else the whole run without start-up.
    bool is_by_step = false;
    Nanos before{};
    Nanos after{};
    Nanos noise{};  ///< A smaller difference is no change.
    /// In a run as long as the earlier one, less what the later one spent on pinning.
    Nanos saved{};
    Nanos outside_steps{};            ///< Of that.
    bool is_outside_pinning = false;  ///< Nothing but pinning was counted there.
    std::size_t steps = 1;            ///< Of the earlier run.

    [[nodiscard]] bool is_level() const { return std::chrono::abs(before - after) <= noise; }
    [[nodiscard]] bool is_slower() const { return after > before + noise; }
    /// The longer over the shorter.
    [[nodiscard]] double ratio() const {
        return as_double(std::max(before, after)) / as_double(std::max(std::min(before, after), Nanos(1)));
    }
};

/// None if the two cannot be set side by side. `hold_like_work`: both cover the same part of their program.
std::optional<RunChange> change_between(const RecordingAnalysis& before, const RecordingAnalysis& after,
                                        bool hold_like_work, bool fixed_outside_steps);

}  // namespace pinscope::analysis
