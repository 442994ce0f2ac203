#pragma once

#include "core/analysis/lab_analysis.hpp"
#include "core/report/table.hpp"

namespace pinscope::report {

/// A row for each point, in the order given.
Table lab_table(std::span<const analysis::LabRow> rows);

/// What the columns mean.
inline constexpr std::string_view lab_table_key =
    "GB/s is an effective rate: the arrays' bytes over the median time of a pass. Spread is the "
    "interquartile "
    "range; * marks a point whose noise stayed high. A pass is upload + kernel + download. Observed is what "
    "the trace showed. Link bytes are the GPU's PCIe counters, with protocol overhead; - is not measured.";

}  // namespace pinscope::report
