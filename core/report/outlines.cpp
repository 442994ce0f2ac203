#include "core/report/outlines.hpp"

#include "core/report/file_names.hpp"

namespace pinscope::report {

std::string file_stem_of(const analysis::Analysis& analysis) {
    return (analysis.files.empty() ? "lab" : stem_of(name_of_files({analysis.files.front()}))) + "-report";
}

Outline outline_of(const analysis::Analysis& analysis, Detail detail) {
    const std::string file = name_of_files(analysis.files);
    Outline outline{.title = analysis.recording ? "Transfers between host and GPU" : "pinscope lab"};
    if (!file.empty()) outline.title += ": " + stem_of(file);
    outline.file_stem = file_stem_of(analysis);
    if (analysis.recording) add_recording(outline, *analysis.recording, file, detail);
    for (const auto& lab : analysis.labs) {
        outline.begin(std::nullopt, !outline.blocks.empty());
        if (!outline.blocks.empty()) outline.heading("Lab run");
        add_lab(outline, lab);
    }
    return outline;
}

}  // namespace pinscope::report
