#pragma once

#include "core/analysis/recording_analysis.hpp"
#include "core/report/table.hpp"

// A recording's tables, for every format that people read and for the window.
namespace pinscope::report {

inline std::string time_cell(Nanos time) {
    return time == Nanos::zero() ? "0" : format_duration(time);
}

Table transfer_table(const analysis::Totals& totals);
Table site_table(const analysis::RecordingAnalysis& recording, std::span<const analysis::SiteRow> rows);
/// A name is cut to so many letters.
Table kernel_table(const analysis::RecordingAnalysis& recording, std::span<const analysis::KernelRow> rows,
                   std::size_t most_letters);
Table ledger_table(const analysis::RecordingAnalysis& recording);
Table process_table(const analysis::RecordingAnalysis& recording);
Table gap_table(const analysis::RecordingAnalysis& recording, std::span<const analysis::GapRow> rows);
/// The lines that hold a good share of the idle time.
Table main_gap_table(const analysis::RecordingAnalysis& recording);
Table failure_table(const analysis::RecordingAnalysis& recording);

inline constexpr std::string_view site_table_key =
    "The costliest come first, leaving waiting aside. "
    "Held is the time that the copies kept their thread, with a wait that followed at once. Of that, waiting "
    "was "
    "for earlier GPU work, and staging is inferred: the CPU's part of a pageable copy, or a framework's copy "
    "into a buffer of its own. GB/s is from start to end, with the staging. A mapped row counts launches "
    "that "
    "were given the pointer, which does not prove that they used it.";

}  // namespace pinscope::report
