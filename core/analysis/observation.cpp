#include "core/analysis/observation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

using trace::HostKind;

/// One pageable copy among pinned ones makes the direction pageable.
std::optional<HostKind> kind_of_copies(const lab::TracedPass& traced, trace::Direction direction) {
    std::optional<HostKind> kind;
    for (const auto& copy : traced.trace.copies) {
        if (copy.direction == direction && !is_set_apart(traced, copy))
            kind = std::min(kind.value_or(copy.host_kind), copy.host_kind);
    }
    return kind;
}

bool a_kernel_ran_with(const trace::Trace& trace, trace::Address array) {
    return std::ranges::any_of(trace.host_pointers, [&](const trace::HostPointer& pointer) {
        return pointer.call && pointer.block && trace.blocks[pointer.block].holds(array) &&
               std::ranges::find(trace.launches, pointer.call, &trace::Launch::call) != trace.launches.end();
    });
}

}  // namespace

bool is_set_apart(const lab::TracedPass& traced, const trace::Copy& copy) {
    const auto* request = traced.trace.requests.find(copy.request);
    return request != nullptr && std::ranges::any_of(traced.set_apart, [&](const auto& buffer) {
               const auto on_device =
                   copy.direction == trace::Direction::h2d ? request->destination : request->source;
               return on_device - buffer.first < buffer.second.count;
           });
}

Observation observe(const lab::TracedPass& traced) {
    const auto& trace = traced.trace;
    const auto is_mapped = [&](trace::Address array) { return a_kernel_ran_with(trace, array); };
    Observation seen{.upload = kind_of_copies(traced, trace::Direction::h2d),
                     .download = kind_of_copies(traced, trace::Direction::d2h),
                     .copies = trace.copies.size(),
                     .launches = trace.launches.size()};
    if (!seen.upload && !traced.inputs.empty() && std::ranges::all_of(traced.inputs, is_mapped)) {
        seen.upload = HostKind::mapped;
    }
    if (!seen.download && is_mapped(traced.output)) seen.download = HostKind::mapped;
    seen.overall = traced.inputs.empty() ? seen.download : seen.upload;

    LinkBytes link;
    for (const auto& sample : trace.link) {
        link.to_device += sample.to_device;
        link.to_host += sample.to_host;
    }
    if (!trace.link.empty()) seen.link = link;
    return seen;
}

std::optional<std::string> disagreement(const lab::Point& point, const Observation& seen) {
    if (!point.traced) return std::nullopt;
    std::vector<std::string> differences;
    const auto compare = [&](std::string_view side, lab::Mode asked, std::optional<HostKind> kind) {
        if (kind == lab::info(asked).expected) return;
        differences.push_back(
            fmt::format("the {} was asked to be {}, but the trace shows {}", side, lab::name(asked),
                        kind ? trace::name(*kind) : "neither a copy nor a launch with its pointer"));
    };
    if (!point.traced->inputs.empty()) compare("upload", point.asked.mode, seen.upload);
    if (point.traced->output != 0) compare("download", point.asked.output_mode(), seen.download);
    return differences.empty() ? std::nullopt : std::optional(join(differences, "; "));
}

}  // namespace pinscope::analysis
