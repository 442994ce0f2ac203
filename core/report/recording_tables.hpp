#pragma once

#include "core/analysis/recording_analysis.hpp"
#include "core/report/table.hpp"

// A recording's tables, for every format that people read and for the window.
namespace pinscope::report {

Table transfer_table(const analysis::Totals& totals);
Table site_table(const analysis::RecordingAnalysis& recording, std::span<const analysis::SiteRow> rows);
Table finding_table(const analysis::RecordingAnalysis& recording);
Table ledger_table(const analysis::RecordingAnalysis& recording);
Table process_table(const analysis::RecordingAnalysis& recording);
/// The lines that hold a good share of the idle time.
Table gap_table(const analysis::RecordingAnalysis& recording);
Table failure_table(const analysis::RecordingAnalysis& recording);

inline constexpr std::string_view site_table_key =
    "Held is the time that the calls kept their thread, with a wait that followed at once. Of that, waiting "
    "was for "
    "earlier GPU work, and staging is inferred: the CPU's part of a pageable copy. A mapped row counts "
    "launches that "
    "were given the pointer, which does not prove that they used it.";

}  // namespace pinscope::report
