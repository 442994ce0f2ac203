#pragma once

#include "core/analysis/finding.hpp"
#include "core/analysis/findings/descriptor.hpp"
#include "core/analysis/site_table.hpp"
#include "core/analysis/time_budget.hpp"

namespace pinscope::analysis {

/// In the order in which their checks run.
std::span<const Descriptor> finding_catalog();
/// Throws InputError, listing the valid ids.
const Descriptor& descriptor_of(std::string_view id);

Findings find_faults(const Subject& subject, const Schedule& schedule,
                     const std::optional<TimeBudget>& budget, const Ledger& ledger,
                     std::span<const std::string_view> only = {});

}  // namespace pinscope::analysis
