#pragma once

#include "core/analysis/breakdown.hpp"
#include "core/report/outline.hpp"

namespace pinscope::report {

/// Those of the mean steady step. Needs a budget.
analysis::TimeParts parts_of_a_step(const analysis::RecordingAnalysis& recording);
BudgetPicture budget_picture(const analysis::RecordingAnalysis& recording);

/// What a budget is of: "A step's 70.5 ms, as the mean of 40 steady steps".
std::string budget_title(const analysis::RecordingAnalysis& recording, const analysis::Breakdown& part);

std::string budget_key(const analysis::RecordingAnalysis& recording);

/// How the steps were found, a typical one's timeline, and the slow ones.
void add_steps(Outline& outline, const analysis::RecordingAnalysis& recording);
std::string describe_steps(const analysis::RecordingAnalysis& recording);
/// The heading and a row of a table of every step.
std::vector<Table::Column> step_columns();
std::vector<std::string> step_cells(const analysis::RecordingAnalysis& recording, std::size_t step);
/// Where the GPU was idle.
void add_gaps(Outline& outline, const analysis::RecordingAnalysis& recording);
/// Which gaps the whole run's table has.
std::string gap_table_key(const analysis::RecordingAnalysis& recording);

/// "step 30", "steps 3..5" or "the selected 12.0 ms".
std::string name_of(const analysis::RecordingAnalysis& recording, trace::Span range);
/// What a range's time went on, and what was copied in it.
std::string describe_range(const analysis::RecordingAnalysis& recording, const analysis::Breakdown& part);

/// "the pattern of GPU work".
std::string source_of(const analysis::Steps& steps);
/// What a slow step had that the others lack.
std::string difference_of(const analysis::RecordingAnalysis& recording, const analysis::SlowStep& step);

}  // namespace pinscope::report
