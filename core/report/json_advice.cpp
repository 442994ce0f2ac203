#include "core/report/advice_report.hpp"
#include "core/report/boost_offer.hpp"
#include "core/report/json_values.hpp"

namespace pinscope::report {
namespace {

void add_fix_keys(Json& keys, const trace::Code& code, trace::Id<trace::Frame> library_frame,
                  std::span<const advice::Fix> fixes) {
    keys["library_frame"] = library_frame ? Json(code.frames[library_frame].label()) : Json();
    keys["fix"] = fixes.empty() ? "" : fixes.front().words;
    keys["code"] = fixes.empty() ? "" : fixes.front().piece->code;
    keys["fixes"] = list_of(fixes, [](const advice::Fix& fix) {
        return Json{{"id", fix.id()},
                    {"library", fix.library->name},
                    {"fix", fix.words},
                    {"code", fix.piece->code},
                    {"preferred", fix.piece->is_preferred}};
    });
}

}  // namespace

Json findings_json(const analysis::RecordingAnalysis& recording) {
    const auto program = program_of(recording.recording());
    return list_of(recording.findings.found, [&](const analysis::Finding& finding) {
        Json keys = finding_json(recording.trace(), finding);
        const auto [library_frame, fixes] = worded_advice(recording, finding);
        add_fix_keys(keys, recording.trace().code, library_frame, fixes);
        keys["boost"] = !finding.suits_boost() ? Json()
                                               : Json{{"copies", finding.usage.boostable},
                                                      {"command", command_line("boost", program)},
                                                      {"try_command", command_line("try", program)}};
        return keys;
    });
}

Json bottleneck_advice_json(const analysis::RecordingAnalysis& recording) {
    return list_of(advice::bottleneck_advice(recording), [&](const advice::BottleneckAdvice& held) {
        Json keys{{"part", analysis::name(held.part)},
                  {"duration_ns", held.time},
                  {"site", site_json(recording.trace(), held.site)}};
        add_fix_keys(keys, recording.trace().code, held.library_frame, held.fixes);
        return keys;
    });
}

}  // namespace pinscope::report
