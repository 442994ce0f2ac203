#pragma once

#include "core/analysis/finding.hpp"
#include "core/analysis/site_table.hpp"
#include "core/analysis/time_budget.hpp"

namespace pinscope::analysis {

struct FindingInfo {
    std::string_view name;
    std::string_view lesson;  ///< The one that explains it.
};

std::span<const FindingInfo> finding_catalog();

Findings find_faults(const Subject& subject, const Schedule& schedule,
                     const std::optional<TimeBudget>& budget, const Ledger& ledger);

}  // namespace pinscope::analysis
