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
            {"count", row.count},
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
    keys["ordering"] = recording.ordering ? ordering_json(trace, *recording.ordering) : Json();
    keys["device_allocations"] = list_or_null(recording.device_memory, with_trace(device_memory_json));
}

}  // namespace pinscope::report
