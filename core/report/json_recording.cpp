#include "core/report/json_values.hpp"
#include "core/report/wording.hpp"

namespace pinscope::report {
namespace {

Json shape_json(const trace::CopyShape* shape) {
    if (shape == nullptr) return nullptr;
    const auto pitch = [](Bytes bytes) { return bytes > 0_B ? Json(bytes) : Json(); };
    return {{"width_bytes", shape->width},
            {"height", shape->height},
            {"depth", shape->depth},
            {"source_pitch_bytes", pitch(shape->source_pitch)},
            {"destination_pitch_bytes", pitch(shape->destination_pitch)}};
}

Json site_row_json(const trace::Trace& trace, const analysis::SiteRow& row) {
    const auto part = [&](Nanos analysis::TimeSplit::* time) {
        return row.held && trace.times_copies ? Json(*row.held.*time) : Json();
    };
    const auto usual =
        std::ranges::max_element(row.stacks, {}, [](const auto& entry) { return entry.second; });
    return {{"site", site_json(trace, row.site)},
            {"direction", trace::name(row.direction)},
            {"host_kind", trace::name(row.host_kind)},
            {"flavour", row.host_kind == trace::HostKind::none ? Json() : Json(trace::name(row.flavour))},
            {"route", row.route ? Json(trace::name(*row.route)) : Json()},
            {"allocation_site", site_json(trace, row.buffer_site)},
            {"count", row.count},
            {"bytes", row.bytes},
            {"duration_ns", trace.times_copies ? Json(row.device_time) : Json()},
            {"held_ns", row.held ? Json(row.held->total()) : Json()},
            {"waiting_ns", part(&analysis::TimeSplit::waiting)},
            {"staging_ns", part(&analysis::TimeSplit::staging)},
            {"hidden_staging_ns", row.held && trace.times_copies ? Json(row.hidden_staging) : Json()},
            {"transfer_ns", part(&analysis::TimeSplit::transfer)},
            {"stack", usual != row.stacks.end() ? stack_json(trace.code, usual->first) : Json()},
            {"site_inferred", row.is_inferred},
            {"shape", shape_json(trace.shapes.find(row.shape))},
            {"unchanged_share",
             row.compared > 0 ? Json(row.unchanged_shares / static_cast<double>(row.compared)) : Json()}};
}

Json block_json(const analysis::RecordingAnalysis& recording, const trace::HostBlock& block) {
    const auto& trace = recording.trace();
    const auto id = trace.blocks.id_of(block);
    const auto when = [&](trace::Id<trace::Call> call) {
        return call ? Json(trace.calls[call].span.end - recording.subject->extent.start) : Json();
    };
    return {{"site", site_json(trace, recording.subject->site_of(id))},
            {"call", block.pinned_by ? Json(trace.text(trace.calls[block.pinned_by].name)) : Json()},
            {"flavour", trace::name(block.flavour)},
            {"flags", block.flags},
            {"bytes", block.bytes},
            {"used_bytes", recording.ledger.used[id.index]},
            {"pinned_at_ns", when(block.pinned_by)},
            {"released_at_ns", when(block.released_by)}};
}

Json process_json(const analysis::ProcessRow& row, bool has_kernels) {
    const auto& process = row.process;
    return {{"rank", process.rank},
            {"pid", process.pid},
            {"host", process.host.empty() ? Json() : Json(process.host)},
            {"complete", process.is_complete()},
            {"exit_status", process.exit_code},
            {"kernel_count", has_kernels ? Json(row.totals.kernel_count()) : Json()},
            {"transfers", transfers_json(row.totals)}};
}

Json tally_json(const std::pair<const std::string, analysis::Tally>& entry) {
    return {{"name", entry.first}, {"count", entry.second.count}, {"duration_ns", entry.second.time}};
}

Json link_json(const trace::Trace& trace) {
    if (trace.link.empty()) return nullptr;
    trace::LinkSample sum;
    for (const auto& sample : trace.link) {
        sum.to_device += sample.to_device;
        sum.to_host += sample.to_host;
    }
    return {{"to_device_bytes", sum.to_device}, {"to_host_bytes", sum.to_host}};
}

}  // namespace

Json stack_json(const trace::Code& code, trace::Id<trace::Stack> stack) {
    if (!stack) return nullptr;
    return list_of(code.stacks[stack].frames, [&](auto id) { return code.frames[id].label(); });
}

Json note_json(std::string_view id, const std::string& text, Json site) {
    return {{"id", id}, {"site", std::move(site)}, {"text", text}};
}

Json transfers_json(const analysis::Totals& totals) {
    return list_of(totals.transfers(), [](const analysis::TransferRow& row) {
        return Json{{"direction", trace::name(row.direction)},
                    {"host_kind", trace::name(row.host_kind)},
                    {"count", row.count},
                    {"bytes", row.bytes},
                    {"duration_ns", row.is_timed ? Json(row.duration) : Json()}};
    });
}

Json site_json(const trace::Trace& trace, trace::Id<trace::Site> site) {
    const auto* row = trace.code.sites.find(site);
    if (row == nullptr || !row->has_line()) return nullptr;
    return {{"file", row->file}, {"line", row->line}};
}

Json finding_json(const trace::Trace& trace, const analysis::Finding& finding) {
    const auto source = finding.site ? trace.code.source_at(trace.code.sites[finding.site]) : "";
    const FindingWords words = words_of(trace, finding);
    const char* kind = finding.limit ? "upper-bound" : "predicted";
    return {
        {"id", finding.id},
        {"site", site_json(trace, finding.site)},
        {"saving_ns", finding.saving},
        {"saving_kind", finding.saving ? Json(kind) : Json()},
        {"saving_per_step_ns", finding.saving_per_step},
        {"break_even_steps", finding.break_even_steps},
        {"summary", words.summary},
        {"evidence", words.evidence},
        {"facts", facts_json(trace, finding)},
        {"allocation_site", site_json(trace, finding.allocation_site)},
        {"related_sites", list_of(finding.related_sites, [&](auto site) { return site_json(trace, site); })},
        {"source", source.empty() ? Json() : Json(source)},
        {"framework", trace::name(finding.framework)},
        {"lesson", finding.lesson},
        {"stack", stack_json(trace.code, finding.stack)},
        {"site_inferred", trace.code.is_inferred(finding.stack)}};
}

void add_recording(Json& report, const analysis::RecordingAnalysis& recording) {
    const auto& trace = recording.trace();
    const auto& start = recording.recording().start;
    const auto& end = recording.recording().end;
    const bool has_kernels = recording.recording().has(trace::Capability::kernels);
    if (!has_kernels) report["kernel_count"] = nullptr;
    Json& notes = report["notes"];
    for (const auto& warning : recording.warnings) notes.push_back(note_json(warning.id, warning.text));
    if (recording.sites.empty())
        notes.push_back(
            note_json(recording.recording().capture_never_fired() ? "capture-never-fired" : "no-transfers",
                      recording.headline));
    for (const auto& note : recording.findings.notes)
        notes.push_back(note_json(note.id, words_of(trace, note), site_json(trace, note.site)));
    for (const auto& limit : recording.limits) notes.push_back(note_json(limit.id, limit.text));
    report["findings"] = findings_json(recording);
    report["not_evaluated"] = list_of(recording.findings.not_evaluated, [&](const auto& check) {
        return Json{{"id", check.id}, {"why", words_of(trace, check.why)}};
    });
    report["recording"] = {
        {"summary", recording.headline},
        {"command", start.command},
        {"date", start.date.empty() ? Json() : Json(start.date)},
        {"deep", start.deep},
        {"guard_reads", start.guards_reads},
        {"exit_status",
         end && end->exit_code ? Json(end->signal != 0 ? 128 + end->signal : *end->exit_code) : Json()},
        {"wall_ns", end ? Json(end->wall_time) : Json()},
        {"calibrated", recording.subject->costs.is_calibrated()},
        {"savings_basis", recording.subject->costs.basis()},
        {"memset_count", has_kernels ? Json(trace.memsets.size()) : Json()},
        {"link", link_json(trace)},
        {"processes",
         list_of(recording.processes, [&](const auto& row) { return process_json(row, has_kernels); })},
        {"sites", list_of(recording.sites, [&](const auto& row) { return site_row_json(trace, row); })},
        {"allocations",
         list_of(trace.blocks, [&](const auto& block) { return block_json(recording, block); })},
        {"failed_calls", list_of(recording.failures,
                                 [&](const analysis::FailureRow& row) {
                                     return Json{{"site", site_json(trace, row.site)},
                                                 {"call", row.call},
                                                 {"error", row.error},
                                                 {"count", row.count}};
                                 })},
        {"calls", list_of(recording.calls, tally_json)},
        {"ranges", list_of(recording.ranges, tally_json)}};
    add_time(report["recording"], recording);
    add_evidence(report["recording"], recording);
}

}  // namespace pinscope::report
