#pragma once

#include "core/analysis/analysis.hpp"
#include "core/analysis/comparison.hpp"
#include "core/report/outline.hpp"

namespace pinscope::report {

/// What a report holds only when it is asked for.
struct Detail {
    bool all = false;  ///< Every note, and every row of its tables of lines.
    bool stacks = false;
    bool brief = false;  ///< Of a recording, only the answer, the findings and the data path.
};

// Each is the whole of a report, to be `tailored`.
Outline outline_of(const analysis::Analysis& analysis, Detail detail = {});
Outline outline_of(const analysis::Comparison& comparison);

/// "train-report".
std::string file_stem_of(const analysis::Analysis& analysis);

void add_recording(Outline& outline, const analysis::RecordingAnalysis& recording, const std::string& file,
                   Detail detail);
void add_lab(Outline& outline, const analysis::LabAnalysis& lab);

/// "44.0 ms", "at most 44.0 ms" or "-".
std::string saving_of(const analysis::Finding& finding);
/// "pageable-transfer at train.py:12, saves 44.0 ms".
std::string title_of(const analysis::RecordingAnalysis& recording, const analysis::Finding& finding);
/// Its data path, evidence and fix.
void add_finding_body(Outline& outline, const analysis::RecordingAnalysis& recording,
                      const analysis::Finding& finding);
/// Those, after its line and its cause.
void add_finding(Outline& outline, const analysis::RecordingAnalysis& recording,
                 const analysis::Finding& finding);
void add_lesson_of(Outline& outline, const analysis::Finding& finding);
/// The stack of each of its lines, innermost first.
void add_stacks(Outline& outline, const trace::Code& code, const analysis::Finding& finding);
/// What the points' kernel printed, each text once.
void add_printed(Outline& outline, std::span<const analysis::LabRow> rows);
/// The notes, what was not evaluated, and what the savings rest on.
void add_remarks(Outline& outline, const analysis::RecordingAnalysis& recording, Detail detail = {});
/// "2 findings; their fixes would save about 50 ms."
std::string findings_sentence(const analysis::RecordingAnalysis& recording);

}  // namespace pinscope::report
