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

std::optional<Span> Trace::extent() const {
    Span whole{.start = Nanos::max(), .end = Nanos::min()};
    const auto cover = [&](const auto& rows) {
        for (const auto& row : rows) {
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

void Trace::sort() {
    const auto start = [](const auto& row) { return row.span.start; };
    sort_by(copies, start);
    sort_by(launches, start);
    sort_by(memsets, start);
    sort_by(ranges, start);
    sort_by(pauses, start);
    sort_by(link, start);
    sort_by(fingerprints, &Fingerprint::time);
    sort_by(host_pointers, &HostPointer::call);
}

bool Trace::was_given_host_memory(Id<Call> call) const {
    return call && std::ranges::binary_search(host_pointers, call, {}, &HostPointer::call);
}

}  // namespace pinscope::trace
