#include "core/analysis/lab_map.hpp"
#include "core/base/text.hpp"
#include "core/io/native/machine_json.hpp"
#include "core/report/json_values.hpp"
#include "core/report/report.hpp"

namespace pinscope::report {
namespace {

Json kind_or_null(std::optional<trace::HostKind> kind) {
    return kind ? Json(trace::name(*kind)) : Json(nullptr);
}

Json case_json(const lab::Case& asked) {
    Json json{{"kernel", asked.kernel}, {"mode", lab::name(asked.mode)}, {"bytes", asked.size}};
    if (asked.download_mode) json["download_mode"] = lab::name(*asked.download_mode);
    return json;
}

Json lab_row_json(const analysis::LabRow& row, std::size_t run) {
    const auto& point = row.point;
    const auto& link = row.seen.link;
    Json json = case_json(point.asked);
    if (point.asked.download_mode) json["download_observed"] = kind_or_null(row.seen.download);
    json.update({{"gb_per_s", row.gb_per_s()},
                 {"access_ns", analysis::time_per_access(point)},
                 {"observed", kind_or_null(row.seen.overall)},
                 {"verified", point.verified()},
                 {"payload_bytes", point.payload},
                 {"median_ns", point.pass.median},
                 {"low_ns", point.pass.low},
                 {"high_ns", point.pass.high},
                 {"samples", point.pass.samples},
                 {"settled", point.pass.settled},
                 {"turns_ns", point.turns.empty() ? Json(nullptr) : Json(point.turns)},
                 {"allocate_ns", point.phases.allocate},
                 {"upload_ns", point.phases.upload},
                 {"kernel_ns", point.phases.kernel},
                 {"download_ns", point.phases.download},
                 {"free_ns", point.phases.free},
                 {"pinning_ns", point.pinning},
                 {"copies", point.traced ? Json(row.seen.copies) : Json(nullptr)},
                 {"launches", point.traced ? Json(row.seen.launches) : Json(nullptr)},
                 {"link_to_device_bytes", link ? Json(link->to_device) : Json(nullptr)},
                 {"link_to_host_bytes", link ? Json(link->to_host) : Json(nullptr)},
                 {"printed", point.printed},
                 {"run", run}});
    return json;
}

Json verdict_json(const analysis::Verdict& verdict) {
    const auto lead_json = [](const analysis::Lead& lead) {
        return Json{{"mode", lead.mode}, {"from_bytes", lead.from}, {"to_bytes", lead.to}};
    };
    const auto payback_json = [](const analysis::Payback& payback) {
        return Json{{"mode", payback.mode}, {"reuses", payback.reuses}};
    };
    return {{"kernel", verdict.kernel},
            {"bytes", verdict.size},
            {"winner", verdict.winner},
            {"level_with_winner", verdict.level_with_winner},
            {"leads", list_of(verdict.leads, lead_json)},
            {"paybacks", list_of(verdict.paybacks, payback_json)},
            {"text", trim(verdict.headline + ' ' + verdict.detail())}};
}

Json cell_json(const analysis::LabMap::Cell& cell) {
    std::vector<std::string> in_front = cell.verdict.level_with_winner;
    in_front.insert(in_front.begin(), cell.verdict.winner);
    return {{"kernel", cell.verdict.kernel},
            {"bytes", cell.verdict.size},
            {"in_front", in_front},
            {"lead", cell.verdict.lead}};
}

Json run_json(const analysis::LabAnalysis& lab) {
    const auto skip_json = [](const lab::Skip& skip) {
        Json json = case_json(skip.asked);
        json["why"] = skip.reason;
        return json;
    };
    return {{"date", lab.start.date},
            {"bundled", lab.start.bundled},
            {"complete", lab.complete},
            {"machine", Json(nlohmann::json(lab.start.machine))},
            {"verdicts", list_of(lab.verdicts, verdict_json)},
            {"map", list_of(analysis::map_of(lab.rows).cells, cell_json)},
            {"skipped", list_of(lab.skips, skip_json)},
            {"kernels", list_of(lab.compiled, [](const lab::KernelFacts& it) {
                 return Json{{"name", it.name},
                             {"registers", it.registers},
                             {"instructions", it.instructions},
                             {"ptx", it.ptx.empty() ? Json() : Json(it.ptx)},
                             {"warnings", it.warnings}};
             })}};
}

}  // namespace

std::string as_json(const analysis::Analysis& analysis) {
    Json notes = Json::array();
    Json rows = Json::array();
    for (std::size_t run = 0; run < analysis.labs.size(); ++run) {
        const auto& lab = analysis.labs[run];
        if (lab.start.bundled) notes.push_back(note_json("bundled", lab.provenance));
        for (const auto& note : lab.notes) notes.push_back(note_json("lab", note));
        for (const auto& row : lab.rows) rows.push_back(lab_row_json(row, run));
    }
    Json report{{"schema", schema},
                {"source",
                 {{"format", analysis.recording ? analysis.recording->recording().format : "pinscope"},
                  {"complete", analysis.complete},
                  {"lost_records", analysis.totals.lost_records()}}},
                {"kernel_count", analysis.totals.kernel_count()},
                {"transfers", transfers_json(analysis.totals)},
                {"findings", Json::array()},
                {"notes", notes},
                {"not_evaluated", Json::array()},
                {"lab", rows},
                {"lab_runs", list_of(analysis.labs, run_json)},
                {"recording", nullptr}};
    if (analysis.recording) add_recording(report, *analysis.recording);
    return format::dump(report, 2) + '\n';
}

}  // namespace pinscope::report
