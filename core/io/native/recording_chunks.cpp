#include "core/io/native/recording_chunks.hpp"

#include "core/io/native/json_fields.hpp"
#include "core/io/native/pinscope_file.hpp"

namespace pinscope::format {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordingStart, command, date, deep, link, reads_arguments, delay,
                                   duration)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordingEnd, exit_code, signal, wall_time)

namespace {

constexpr const char* start_tag = "RBEG";
constexpr const char* events_tag = "REVT";
constexpr const char* calibration_tag = "RCAL";
constexpr const char* end_tag = "REND";

template <class Fields>
Fields fields_of(const Chunk& chunk) {
    return read_json(chunk.payload, "a recording's chunk",
                     [](const nlohmann::json& fields) { return fields.get<Fields>(); });
}

RecordingStart start_in(const Chunk& chunk) {
    return read_json(chunk.payload, "a recording's chunk", [](const nlohmann::json& fields) {
        auto start = fields.get<RecordingStart>();
        if (fields.contains("began")) fields["began"].get_to(start.began);
        start.light = fields.value("light", false);
        start.guards_reads = fields.value("guards_reads", false);
        start.capture = trace::CaptureTrigger::decode(fields.value("capture", ""));
        if (fields.contains("shows")) start.shows = trace::Capabilities::named(fields["shows"]);
        return start;
    });
}

}  // namespace

Chunk to_chunk(const RecordingStart& start) {
    nlohmann::json fields(start);
    fields["began"] = start.began;
    fields["light"] = start.light;
    fields["guards_reads"] = start.guards_reads;
    fields["capture"] = start.capture.text();
    if (start.shows) fields["shows"] = start.shows->names();
    return {.tag = start_tag, .payload = dump(fields)};
}

Chunk to_chunk(const RecordingEnd& end) {
    return {.tag = end_tag, .payload = dump(nlohmann::json(end))};
}

Chunk events_chunk(std::uint32_t channel, std::string encoded) {
    return {.tag = events_tag, .channel = channel, .payload = std::move(encoded)};
}

Chunk calibration_chunk(const lab::Run& run) {
    return {.tag = calibration_tag, .payload = serialise(run)};
}

void RecordingReader::begin_file(const Chunk& chunk) {
    const RecordingStart start = start_in(chunk);
    const auto [known, is_new] = invocations_.try_emplace(chunk.payload, recording_.invocations.size());
    // Version 1 cannot tell ranks that began in one second from the files of one invocation.
    invocation_ = is_new || !start.began ? recording_.invocations.size() : known->second;
    if (invocation_ == recording_.invocations.size()) recording_.invocations.push_back({.start = start});
    auto& merged = recording_.start;
    if (begun_++ == 0) merged = start;
    // Merged files can answer only what all of them can.
    merged.shows = merged.capabilities();
    *merged.shows &= start.capabilities();
    merged.light = merged.light || start.light;
    merged.guards_reads = merged.guards_reads || start.guards_reads;
    if (start.capture.kind != trace::CaptureTrigger::Kind::none) merged.capture = start.capture;
    merged.deep = merged.deep && start.deep;
    merged.reads_arguments = merged.reads_arguments && start.reads_arguments;
    merged.delay = std::max(merged.delay, start.delay);
    if (!merged.duration) merged.duration = start.duration;
}

bool RecordingReader::take(const Chunk& chunk) {
    if (begun_ == 0 && chunk.tag != start_tag) return false;
    if (chunk.tag == start_tag) {
        begin_file(chunk);
    } else if (chunk.tag == events_tag) {
        builder_.add_events((begun_ << 32U) | chunk.channel, chunk.payload, invocation_);
    } else if (chunk.tag == calibration_tag) {
        if (calibrations_seen_.insert(chunk.payload).second)
            calibrations_.push_back(parse_run(chunk.payload));
    } else if (chunk.tag == end_tag) {
        const auto end = fields_of<RecordingEnd>(chunk);
        ++ended_;
        recording_.invocations[invocation_].end = end;
        if (!recording_.end || end.exit_code != 0 || end.signal != 0) recording_.end = end;
    } else {
        return false;
    }
    return true;
}

std::optional<Recording> RecordingReader::finish() && {
    if (begun_ == 0) return std::nullopt;
    for (const auto& [invocation, process] : builder_.processes_by_invocation())
        recording_.invocations[invocation].processes.push_back(process);
    const auto traced = std::make_shared<trace::Trace>(std::move(builder_).finish());
    traced->times_copies = recording_.has(trace::Capability::copy_times);
    recording_.trace = traced;
    recording_.merged_files = begun_;
    recording_.was_cut = begun_ != ended_;
    if (const auto used = recording_.trace->gpus_used(); !used.empty()) recording_.gpu = used.front();
    const auto curves = std::ranges::find_if(calibrations_, [&](const lab::Run& run) {
        return recording_.gpu.empty() || run.start.machine.gpu == recording_.gpu;
    });
    if (curves != calibrations_.end()) recording_.calibration = std::move(*curves);
    return std::move(recording_);
}

}  // namespace pinscope::format
