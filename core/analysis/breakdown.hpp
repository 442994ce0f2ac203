#pragma once

#include "core/analysis/line_costs.hpp"

namespace pinscope::analysis {

/// A recording's figures for a range of time, or for the whole run. Work counts where it began on the GPU.
struct Breakdown {
    std::optional<trace::Span> range;
    Totals totals{};
    std::vector<SiteRow> sites{};
    LineCosts lines{};
    // Each is none where the recording cannot show it.
    std::optional<std::vector<KernelRow>> kernels{};
    std::optional<std::vector<GapRow>> gaps{};
    std::optional<TimeParts> parts{};  ///< Of what lies in the steady state; none, too, if nothing does.
    std::vector<HostCause> host{};     ///< The longest first.
};

Breakdown break_down(const RecordingAnalysis& recording, std::optional<trace::Span> range = std::nullopt);

/// Those that overlap the span.
std::span<const CriticalPath::Run> runs_in(const CriticalPath& path, trace::Span span);

}  // namespace pinscope::analysis
