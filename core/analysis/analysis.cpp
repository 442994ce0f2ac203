#include "core/analysis/analysis.hpp"

#include "core/base/error.hpp"

namespace pinscope::analysis {

Analysis analyse(const format::Document& document, const Narrowing& narrowing) {
    if (!document.recording && (narrowing.range || narrowing.steps))
        throw InputError("a lab run has no steps or ranges: --steps and --range are for a program's trace");
    Analysis result{.files = document.files};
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

void keep_points(Analysis& analysis, const std::function<bool(const lab::Case&)>& is_picked) {
    analysis.totals = analysis.recording ? analysis.recording->totals : Totals();
    for (LabAnalysis& lab : analysis.labs) {
        std::erase_if(lab.rows, [&](const LabRow& row) { return !is_picked(row.point.asked); });
        std::erase_if(lab.skips, [&](const lab::Skip& skip) { return !is_picked(skip.asked); });
        std::erase_if(lab.kernels, [&](const std::string& kernel) {
            return std::ranges::none_of(lab.rows,
                                        [&](const LabRow& row) { return row.point.asked.kernel == kernel; });
        });
        lab.verdicts.clear();
        for (const std::string& kernel : lab.kernels) {
            if (auto verdict = judge(lab.rows, kernel)) lab.verdicts.push_back(std::move(*verdict));
        }
        for (const LabRow& row : lab.rows) {
            if (row.point.traced) analysis.totals.add(row.point.traced->trace);
        }
    }
}

}  // namespace pinscope::analysis
