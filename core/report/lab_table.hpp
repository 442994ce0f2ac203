#pragma once

#include "core/analysis/lab_analysis.hpp"
#include "core/report/table.hpp"

namespace pinscope::report {

/// A row for each point of one kernel, in the order given.
Table lab_table(std::span<const analysis::LabRow> rows);

/// What the columns mean.
inline constexpr std::string_view lab_table_key =
    "GB/s is an effective rate: the arrays' bytes over the time of a pass, which is the median of its least "
    "disturbed turns. Spread is the interquartile range of all turns; * marks a point that stayed noisy. "
    "A pass is upload + kernel + download. Observed is what the trace showed. "
    "Link bytes are the GPU's PCIe counters, with protocol overhead; - is not measured.";

}  // namespace pinscope::report
