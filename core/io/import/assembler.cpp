#include "core/io/import/assembler.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace pinscope::import {
namespace {

using trace::CallKind;
using trace::Id;

constexpr Nanos latest_time{std::int64_t{1} << 62U};
constexpr Nanos longest_span = std::chrono::hours(24 * 30);
constexpr Bytes largest_copy{std::uint64_t{1} << 44U};

auto key_of(const Assembler::Origin& origin) {
    return std::pair(origin.process, origin.correlation);
}

}  // namespace

CallKind call_kind_of(std::string_view function) {
    const auto has = [&](std::initializer_list<std::string_view> parts) {
        return std::ranges::any_of(parts, [&](std::string_view part) { return contains(function, part); });
    };
    if (has({"GraphLaunch"})) return CallKind::graph_launch;
    if (has({"Graph"})) return has({"Instantiate"}) ? CallKind::load : CallKind::other;
    // Intel's calls queue their work, and only wait when they say so.
    if (has({"EnqueueUSMMemcpy", "EnqueueMemBufferWrite", "EnqueueMemBufferRead", "AppendMemoryCopy"}))
        return CallKind::async_copy;
    if (has({"urEventWait", "urQueueFinish"})) return CallKind::wait;
    if (has({"Memcpy"})) return has({"Async"}) ? CallKind::async_copy : CallKind::copy;
    if (has({"Memset"})) return CallKind::memset;
    if (has({"Synchronize"})) return CallKind::wait;
    if (has({"LaunchHostFunc", "AddCallback"})) return CallKind::host_callback;
    if (has({"Launch"})) return CallKind::launch;
    if (has({"FreeHost", "HostFree", "HostUnregister"})) return CallKind::unpin;
    if (has({"HostAlloc", "MallocHost", "AllocHost", "HostMalloc", "HostRegister"})) return CallKind::pin;
    if (has({"ModuleLoad", "LibraryLoad", "cuLink", "CtxCreate", "PrimaryCtxRetain"})) return CallKind::load;
    return function.ends_with("Free") ? CallKind::free : CallKind::other;
}

trace::Direction direction_of(std::int64_t copy_kind) {
    using enum trace::Direction;
    constexpr std::array by_number{unknown, h2d, d2h, h2d, d2h, d2d, d2d, d2d, d2d, h2h, p2p, h2d, d2h, d2d};
    return copy_kind >= 0 && copy_kind < std::ssize(by_number)
               ? by_number.at(static_cast<std::size_t>(copy_kind))
               : unknown;
}

trace::TextId Assembler::text(std::string_view words) {
    const auto known = texts_.find(words);
    return known != texts_.end() ? known->second
                                 : texts_[std::pmr::string(words)] = trace.texts.add(std::string(words));
}

Id<trace::Process> Assembler::process(std::uint64_t key) {
    auto& row = file_.processes[key];
    if (!row)
        row = trace.processes.add({.pid = static_cast<std::uint32_t>(key & 0xFFFFFFU), .has_ended = true});
    return row;
}

Id<trace::Thread> Assembler::thread(std::uint64_t process_key, std::uint64_t number) {
    auto& row = file_.threads[{process_key, number}];
    if (!row)
        row = trace.threads.add(
            {.process = process(process_key), .number = static_cast<std::uint32_t>(number)});
    return row;
}

Id<trace::Stream> Assembler::stream(std::uint64_t process_key, Lane lane) {
    auto& row = file_.streams[{process_key, lane.device, lane.stream}];
    if (!row)
        row = trace.streams.add({.process = process(process_key),
                                 .device = static_cast<std::uint32_t>(lane.device),
                                 .number = static_cast<std::uint32_t>(lane.stream)});
    return row;
}

Id<trace::Frame> Assembler::frame(trace::Frame described) {
    auto& row = frames_[std::pmr::string(described.label() + static_cast<char>(described.owner))];
    if (!row) row = trace.code.frames.add(std::move(described));
    return row;
}

Id<trace::Stack> Assembler::stack(const std::vector<Id<trace::Frame>>& innermost_first) {
    if (innermost_first.empty()) return {};
    auto& row = stacks_[{innermost_first.begin(), innermost_first.end()}];
    if (!row) row = trace.code.stacks.add(trace.code.make_stack(innermost_first));
    return row;
}

bool Assembler::is_sound(trace::Span span, Bytes bytes) {
    const bool sound = span.start >= Nanos::zero() && span.start <= span.end && span.end < latest_time &&
                       span.duration() < longest_span && bytes < largest_copy;
    if (!sound) ++trace.lost_records;
    return sound;
}

void Assembler::add_to_digest(trace::Span span, Bytes bytes, Lane lane) {
    const std::array<std::uint64_t, 5> row{static_cast<std::uint64_t>(span.start.count()),
                                           static_cast<std::uint64_t>(span.end.count()), bytes.count,
                                           lane.device, lane.stream};
    const std::string_view part(reinterpret_cast<const char*>(row.data()), sizeof row);
    file_.digest.add(part);
    file_.last_work_end = std::max(file_.last_work_end.value_or(span.end), span.end);
}

void Assembler::add(trace::Call call, Origin origin) {
    if (is_sound(call.span)) file_.calls.push_back({call, origin});
}

void Assembler::add(Asked asked, Origin origin) {
    if (asked.bytes >= largest_copy) asked.bytes.reset();
    if (origin.correlation != 0) file_.asked[key_of(origin)] = asked;
}

void Assembler::add(trace::Copy copy, Origin origin, Lane lane) {
    if (!is_sound(copy.span, copy.bytes)) return;
    add_to_digest(copy.span, copy.bytes, lane);
    copy.stream = stream(origin.process, lane);
    trace.copies.push_back(copy);
    file_.copy_origins.push_back(origin);
}

void Assembler::add(trace::Launch launch, Origin origin, Lane lane) {
    if (!is_sound(launch.span)) return;
    add_to_digest(launch.span, 0_B, lane);
    launch.stream = stream(origin.process, lane);
    trace.launches.push_back(launch);
    file_.launch_origins.push_back(origin);
}

void Assembler::add(trace::Memset fill, Origin origin, Lane lane) {
    if (!is_sound(fill.span, fill.bytes)) return;
    add_to_digest(fill.span, fill.bytes, lane);
    fill.stream = stream(origin.process, lane);
    trace.memsets.push_back(fill);
    file_.memset_origins.push_back(origin);
}

void Assembler::add(trace::Range range) {
    if (!is_sound(range.span)) return;
    trace.ranges.push_back(range);
    ++file_.ranges;
}

std::span<trace::Call> Assembler::settle_calls() {
    const auto by_origin = [](const PendingCall& pending) { return key_of(pending.origin); };
    if (!std::ranges::is_sorted(file_.calls, {}, by_origin)) std::ranges::sort(file_.calls, {}, by_origin);
    for (; !file_.calls.empty(); file_.calls.pop_front()) {
        auto [call, origin] = file_.calls.front();
        const bool is_repeat = origin.correlation != 0 && !file_.call_origins.empty() &&
                               key_of(file_.call_origins.back()) == key_of(origin);
        if (!is_repeat) {
            trace.calls.add(call);
            file_.call_origins.push_back(origin);
            continue;
        }
        trace::Call& kept = *(trace.calls.end() - 1);
        if (call.span.duration() > kept.span.duration()) std::swap(call, kept);
        if (!kept.stack) kept.stack = call.stack;
    }
    return {trace.calls.end() - std::ssize(file_.call_origins), trace.calls.end()};
}

// A profiler's window may close on work that is still queued. But once the last recorded work was over, the
// GPU was free to run what came next.
void Assembler::note_unanswered_calls(std::span<const trace::Call> calls) {
    constexpr std::uint64_t fewest_telling = 4;
    if (!file_.last_work_end) return;
    std::uint64_t unanswered = 0;
    trace::Span covered{Nanos::max(), Nanos::zero()};
    Nanos first_call = Nanos::max();
    Nanos last_wait{};
    for (const trace::Call& call : calls) {
        first_call = std::min(first_call, call.span.start);
        if (call.span.start <= *file_.last_work_end || call.error) continue;
        // Calls that are captured into a graph run nothing, and its instantiation follows them.
        if (call.kind == CallKind::load) return;
        if (call.kind == CallKind::wait || call.kind == CallKind::copy)
            last_wait = std::max(last_wait, call.span.end);
        if (call.kind < CallKind::copy || call.kind > CallKind::graph_launch) continue;
        ++unanswered;
        covered = {std::min(covered.start, call.span.start), std::max(covered.end, call.span.end)};
    }
    if (unanswered < fewest_telling) return;
    if (last_wait < covered.start && covered.duration() < (covered.end - first_call) / 10) return;
    trace.add_note(
        {"records-stop-early",
         fmt::format("Incomplete: the GPU's records stop before the program's calls do. {} later copies "
                     "and launches have none, as when a profiler's buffer is full: trace a shorter run.",
                     unanswered),
         trace::NoteKind::work_missing});
}

format::RunDigest Assembler::end_file(const GpuNames& names, Nanos time_base) {
    time_base = std::clamp(time_base, Nanos::zero(), latest_time / 2);
    const std::span<trace::Call> settled = settle_calls();
    note_unanswered_calls(settled);
    const auto shift = [&](trace::Span& span) { span = {span.start + time_base, span.end + time_base}; };
    for (trace::Call& call : settled) shift(call.span);
    const auto& calls = file_.call_origins;
    const auto link = [&](auto& rows, const std::vector<Origin>& origins, auto finish) {
        auto row = rows.end() - std::ssize(origins);
        for (const Origin& origin : origins) {
            const auto found = std::ranges::lower_bound(calls, key_of(origin), {}, key_of);
            if (origin.correlation != 0 && found != calls.end() && key_of(*found) == key_of(origin)) {
                row->call = {static_cast<std::uint32_t>(trace.calls.size() -
                                                        static_cast<std::size_t>(calls.end() - found))};
            }
            shift(row->span);
            finish(*row++, origin);
        }
    };
    link(trace.copies, file_.copy_origins, [&](trace::Copy& copy, const Origin& origin) {
        const auto asked = file_.asked.find(key_of(origin));
        if (asked == file_.asked.end()) return;
        const auto [bytes, direction] = asked->second;
        if (!copy.is_sized && bytes) copy.bytes = *bytes;
        copy.is_sized = copy.is_sized || bytes;
        // ROCm makes small host copies with a kernel, and records them as if they stayed on the device.
        if (direction != trace::Direction::unknown && !trace::crosses_link(copy.direction)) {
            copy.direction = direction;
            copy.host_kind = trace::HostKind::unknown;
        }
    });
    link(trace.launches, file_.launch_origins,
         [](trace::Launch& launch, const Origin& /*origin*/) { launch.origin = launch.call; });
    link(trace.memsets, file_.memset_origins, [](const trace::Memset& /*fill*/, const Origin& /*origin*/) {});
    for (trace::Range& range : std::span(trace.ranges).last(file_.ranges)) shift(range.span);
    std::map<std::pair<std::uint64_t, std::uint64_t>, Id<trace::Gpu>> gpus;
    for (const auto& [key, id] : file_.streams) {
        auto& gpu = gpus[{key[0], key[1]}];
        trace.streams[id].gpu = gpu = gpu ? gpu : trace.gpus.add({names(key[0], key[1])});
    }

    format::RunDigest digest = file_.digest;
    for (const auto& [key, id] : file_.processes) digest.add_identity(trace.processes[id].label());
    if (file_.last_work_end) digest.add(std::to_string(time_base.count()));
    file_ = {};
    return digest;
}

}  // namespace pinscope::import
