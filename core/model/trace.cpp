#include "core/model/trace.hpp"

#include <algorithm>

namespace pinscope::trace {

std::string Process::label() const {
    const std::string number = "pid " + std::to_string(pid);
    return rank ? "rank " + std::to_string(*rank) + " (" + number + ")" : number;
}

std::string_view Trace::text(TextId id) const {
    return id ? std::string_view(texts[id]) : std::string_view();
}

void Trace::add_note(Note note) {
    if (std::ranges::find(notes, note) == notes.end()) notes.push_back(std::move(note));
}

bool Trace::has_note(NoteKind kind) const {
    return std::ranges::find(notes, kind, &Note::kind) != notes.end();
}

std::vector<std::string> Trace::gpus_used() const {
    std::vector<std::optional<Bytes>> by_stream(streams.size());
    for (const Launch& launch : launches) by_stream[launch.stream.index] = 0_B;
    for (const Copy& copy : copies) {
        auto& bytes = by_stream[copy.stream.index];
        bytes = bytes.value_or(0_B) + (crosses_link(copy.direction) ? copy.bytes : 0_B);
    }
    std::map<std::string, Bytes> by_name;
    for (const Stream& stream : streams) {
        const auto& bytes = by_stream[streams.id_of(stream).index];
        if (bytes && stream.gpu && !gpus[stream.gpu].name.empty()) by_name[gpus[stream.gpu].name] += *bytes;
    }
    std::vector<std::string> names;
    names.reserve(by_name.size());
    for (const auto& [name, bytes] : by_name) names.push_back(name);
    std::ranges::stable_sort(names, std::greater(), [&](const std::string& name) { return by_name[name]; });
    return names;
}

std::optional<Span> Trace::extent() const {
    Span whole{.start = Nanos::max(), .end = Nanos::min()};
    const auto cover = [&](const auto& rows) {
        for (const auto& row : rows) {
            if constexpr (requires { row.is_outside; }) {
                if (row.is_outside) continue;
            }
            whole = {.start = std::min(whole.start, row.span.start),
                     .end = std::max(whole.end, row.span.end)};
        }
    };
    cover(calls);
    cover(copies);
    cover(launches);
    cover(memsets);
    return whole.start <= whole.end ? std::optional(whole) : std::nullopt;
}

std::optional<double> Trace::gpu_share_of(const Launch& launch) const {
    const auto* shape = kernel_shapes.find(launch.shape);
    const auto* gpu = gpus.find(streams[launch.stream].gpu);
    if (shape == nullptr || gpu == nullptr) return std::nullopt;
    const auto& [multiprocessors, threads_each, registers_each, shared_each] = gpu->size;
    if (std::min({multiprocessors, threads_each, registers_each, shared_each}) == 0) return std::nullopt;
    const double block_threads = shape->threads;
    const double of_a_multiprocessor =
        std::max({block_threads / threads_each, block_threads * shape->registers / registers_each,
                  static_cast<double>(shape->shared_bytes) / shared_each});
    return std::min(1.0, of_a_multiprocessor * static_cast<double>(shape->blocks) / multiprocessors);
}

void Trace::sort() {
    const auto start = [](const auto& row) { return row.span.start; };
    sort_by(copies, start);
    sort_by(launches, start);
    sort_by(memsets, start);
    sort_by(ranges, start);
    sort_by(pauses, start);
    sort_by(link, start);
    sort_by(coarse_link, start);
    sort_by(samples, start);
    sort_by(stretches, start);
    sort_by(targets, &CallTarget::call);
    sort_by(fingerprints, &Fingerprint::time);
    sort_by(surveys, &ValueSurvey::call);
    sort_by(early_touches, &EarlyTouch::time);
    sort_by(host_pointers, &HostPointer::call);
}

const CallTarget* Trace::target_of(Id<Call> call) const {
    const auto found = std::ranges::lower_bound(targets, call, {}, &CallTarget::call);
    return found != targets.end() && found->call == call ? &*found : nullptr;
}

bool Trace::was_given_host_memory(Id<Call> call) const {
    return call && std::ranges::binary_search(host_pointers, call, {}, &HostPointer::call);
}

std::span<const HostPointer> Trace::pointers_of(const Launch& launch) const {
    if (!launch.origin) return {};
    return std::ranges::equal_range(host_pointers, launch.origin, {}, &HostPointer::call);
}

}  // namespace pinscope::trace
