#include <algorithm>

#include "core/report/lab_table.hpp"
#include "core/report/recording_tables.hpp"
#include "core/report/report.hpp"

namespace pinscope::report {
namespace {

std::string kernel_section(const analysis::LabAnalysis& lab, const std::string& kernel) {
    const auto* info = kernels::find(kernel);
    std::string text =
        '\n' + paragraph(info != nullptr ? kernel + ": " + std::string(info->summary) : kernel);
    const auto verdict = std::ranges::find(lab.verdicts, kernel, &analysis::Verdict::kernel);
    if (verdict != lab.verdicts.end()) {
        text += paragraph(verdict->headline, "  ", "  ");
        if (!verdict->detail.empty()) text += paragraph(verdict->detail, "  ", "  ");
    }
    std::vector<analysis::LabRow> rows;
    std::ranges::copy_if(lab.rows, std::back_inserter(rows),
                         [&](const auto& row) { return row.point.asked.kernel == kernel; });
    return text + '\n' + lab_table(rows).as_text();
}

std::string lab_section(const analysis::LabAnalysis& lab) {
    std::string text = paragraph(lab.provenance);
    for (const auto& note : lab.notes) text += paragraph(note, "! ", "  ");
    for (const auto& kernel : lab.kernels) text += kernel_section(lab, kernel);
    return lab.rows.empty() ? text + "No point was measured.\n" : text + '\n' + paragraph(lab_table_key);
}

std::string recording_section(const analysis::RecordingAnalysis& recording) {
    std::string text;
    for (const auto& warning : recording.warnings) text += paragraph(warning, "! ", "  ");
    text += paragraph(recording.provenance) + '\n' + paragraph(recording.headline);
    for (const auto& table : {transfer_table(recording.totals), site_table(recording, recording.sites),
                              ledger_table(recording), process_table(recording), failure_table(recording)}) {
        if (!table.rows.empty()) text += '\n' + table.as_text();
    }
    return text;
}

}  // namespace

std::string as_text(const analysis::Analysis& analysis) {
    std::string text = analysis.recording ? recording_section(*analysis.recording) : "";
    for (const auto& lab : analysis.labs) text += (text.empty() ? "" : "\n") + lab_section(lab);
    return text;
}

}  // namespace pinscope::report
