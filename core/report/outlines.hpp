#pragma once

#include "core/analysis/analysis.hpp"
#include "core/analysis/comparison.hpp"
#include "core/report/outline.hpp"

namespace pinscope::report {

/// What a report holds only when it is asked for.
struct Detail {
    bool all = false;  ///< Every note, and every row of its tables of lines.
    bool stacks = false;
};

Outline outline_of(const analysis::Analysis& analysis, Detail detail = {});
Outline outline_of(const analysis::Comparison& comparison);

/// "44.0 ms", "at most 44.0 ms" or "-".
std::string saving_of(const analysis::Finding& finding);
/// "pageable-transfer at train.py:12, saves 44.0 ms".
std::string title_of(const analysis::RecordingAnalysis& recording, const analysis::Finding& finding);
/// Its line, evidence and fix.
void add_finding(Outline& outline, const analysis::RecordingAnalysis& recording,
                 const analysis::Finding& finding);
/// The stack of each of its lines, innermost first.
void add_stacks(Outline& outline, const trace::Code& code, const analysis::Finding& finding);
/// What the points' kernel printed, each text once.
void add_printed(Outline& outline, std::span<const analysis::LabRow> rows);
/// The notes, what was not evaluated, and what the savings rest on.
void add_remarks(Outline& outline, const analysis::RecordingAnalysis& recording, Detail detail = {});
/// "2 findings; their fixes would save about 50 ms."
std::string findings_sentence(const analysis::RecordingAnalysis& recording);

}  // namespace pinscope::report
