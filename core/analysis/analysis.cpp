#include "core/analysis/analysis.hpp"

#include "core/base/error.hpp"

namespace pinscope::analysis {

Analysis analyse(const format::Document& document, const Narrowing& narrowing) {
    if (!document.recording && (narrowing.range || narrowing.steps))
        throw InputError("a lab run has no steps or ranges: --steps and --range are for a program's trace");
    Analysis result;
    if (document.recording) {
        result.totals = result.recording.emplace(analyse(*document.recording, narrowing)).totals;
        result.complete = document.recording->is_complete();
    }
    for (const auto& run : document.runs) {
        result.complete = result.labs.emplace_back(analyse(run)).complete && result.complete;
        for (const auto& point : run.points) {
            if (point.traced) result.totals.add(point.traced->trace);
        }
    }
    return result;
}

}  // namespace pinscope::analysis
