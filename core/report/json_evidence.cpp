#include "core/analysis/buffers.hpp"
#include "core/report/json_values.hpp"

namespace pinscope::report {
namespace {

Json list_or_null(const auto& rows, const auto& convert, std::size_t most = SIZE_MAX) {
    return rows ? list_of(std::span(*rows).first(std::min(rows->size(), most)), convert) : Json();
}

Json kernel_json(const trace::Trace& trace, const analysis::KernelRow& row) {
    std::vector<std::pair<trace::Id<trace::Site>, std::uint64_t>> sites(row.sites.begin(), row.sites.end());
    std::erase_if(sites, [&](const auto& entry) { return !trace.code.sites[entry.first].has_line(); });
    std::ranges::stable_sort(sites, std::greater(), [](const auto& entry) { return entry.second; });
    return {{"name", row.name},
            {"count", row.count},
            {"duration_ns", row.time},
            {"sites", list_of(sites, [&](const auto& entry) {
                 return Json{{"site", site_json(trace, entry.first)}, {"samples", entry.second}};
             })}};
}

Json gap_json(const trace::Trace& trace, const analysis::GapRow& row) {
    return {{"site", site_json(trace, row.site)},
            {"inside", row.inside ? Json(trace.code.frames[row.inside].label()) : Json()},
            {"range", row.range ? Json(trace.text(row.range)) : Json()},
            {"count", row.gaps.size()},
            {"idle_ns", row.idle},
            {"longest_ns", row.longest},
            {"stack", stack_json(trace.code, row.stack)}};
}

Json ordering_json(const trace::Trace& trace, const analysis::Ordering& ordering) {
    const auto wait_json = [&](const analysis::WaitRow& row) {
        return Json{{"site", site_json(trace, row.site)},
                    {"site_inferred", row.site && !row.was_seen_there},
                    {"call", row.call},
                    {"count", row.count},
                    {"duration_ns", row.time},
                    {"for_kernels", row.for_kernels},
                    {"for_copies", row.for_copies}};
    };
    return {{"waits", list_of(ordering.waits, wait_json)},
            {"by_events", ordering.by_events},
            {"by_default_stream", ordering.by_default_stream}};
}

Json device_memory_json(const trace::Trace& trace, const analysis::DeviceMemoryRow& row) {
    return {{"site", site_json(trace, row.site)},
            {"free_site", site_json(trace, row.freed_at)},
            {"count", row.count},
            {"freed", row.freed},
            {"bytes", row.bytes},
            {"duration_ns", row.time}};
}

Json buffer_json(const analysis::RecordingAnalysis& recording, const analysis::Buffers& buffers,
                 const analysis::HostBuffer& buffer) {
    const auto& trace = recording.trace();
    const auto number = [](trace::Id<analysis::HostBuffer> id) { return id ? Json(id.index + 1) : Json(); };
    const auto* block = trace.blocks.find(buffer.block);
    auto lines = buffer.lines;
    std::erase_if(lines, [&](auto site) { return !trace.code.sites[site].has_line(); });
    return {{"number", number(buffers.all.id_of(buffer))},
            {"kind", trace::name(buffer.kind)},
            {"flavour", block != nullptr ? Json(trace::name(block->flavour)) : Json()},
            {"bytes", buffer.bytes},
            {"pid", trace.processes[buffer.process].pid},
            {"allocation_site", site_json(trace, recording.subject->site_of(buffer.block))},
            {"lines", list_of(lines, [&](auto site) { return site_json(trace, site); })},
            {"start_ns", buffer.life.start - recording.subject->extent.start},
            {"duration_ns", buffer.life.duration()},
            {"copies", buffer.copies.size()},
            {"launches", recording.recording().has(trace::Capability::kernel_arguments)
                             ? Json(buffer.launches.size())
                             : Json()},
            {"uploaded_bytes", buffer.uploaded},
            {"downloaded_bytes", buffer.downloaded},
            {"replaced_by", number(buffer.replaced_by)}};
}

Json cost_json(const analysis::RecordingCost& cost) {
    return {{"estimated_ns", cost.total()},
            {"measured_ns", cost.measured},
            {"inferred_ns", cost.inferred},
            {"recorded_ns", cost.recorded}};
}

}  // namespace

void add_evidence(Json& keys, const analysis::RecordingAnalysis& recording) {
    // A sampled program has a row for every line that it ever paused at.
    constexpr std::size_t most_gaps = 100;
    const auto& trace = recording.trace();
    const auto& start = recording.recording().start;
    const auto with_trace = [&](auto convert) {
        return [&trace, convert](const auto& row) { return convert(trace, row); };
    };
    const auto stretch_json = [&](const trace::Stretch& stretch) {
        return Json{{"pid", trace.processes[stretch.process].pid},
                    {"start_ns", stretch.span.start - trace.stretches.front().span.start},
                    {"duration_ns", stretch.span.duration()}};
    };
    keys["light"] = start.light;
    keys["capture"] = start.capture.text().empty() ? Json() : Json(start.capture.text());
    keys["stretches"] = start.is_partial() && !recording.recording().is_old()
                            ? list_of(trace.stretches, stretch_json)
                            : Json();
    keys["shows"] = recording.recording().capabilities().names();
    keys["overhead"] = recording.cost ? cost_json(*recording.cost) : Json();
    keys["kernels"] = list_or_null(recording.kernels, with_trace(kernel_json));
    keys["gaps"] = list_or_null(recording.gaps, with_trace(gap_json), most_gaps);
    const auto buffers = analysis::buffers_of(recording);
    keys["buffers"] =
        buffers ? list_of(buffers->all, [&](const auto& it) { return buffer_json(recording, *buffers, it); })
                : Json();
    keys["ordering"] = recording.ordering ? ordering_json(trace, *recording.ordering) : Json();
    keys["device_allocations"] = list_or_null(recording.device_memory, with_trace(device_memory_json));
}

}  // namespace pinscope::report
