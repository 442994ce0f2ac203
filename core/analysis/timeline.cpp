#include "core/analysis/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pinscope::analysis {
namespace {

using trace::HostKind;

TimelineRow call_row(const trace::Trace& trace) {
    std::vector<std::optional<HostKind>> kinds(trace.calls.size());
    for (const auto& copy : trace.copies) {
        if (copy.call) kinds[copy.call.index] = copy.host_kind;
    }
    TimelineRow row{.name = "CPU calls"};
    for (const auto& call : trace.calls) {
        const auto id = trace.calls.id_of(call);
        const std::string name(trace.text(call.name));
        row.bars.push_back(
            {.span = call.span,
             .kind = trace.was_given_host_memory(id) ? HostKind::mapped : kinds[id.index],
             .label = name,
             .detail = fmt::format("{} held the CPU for {}", name, format_duration(call.span.duration()))});
    }
    return row;
}

TimelineRow copy_row(const trace::Trace& trace, trace::Direction direction, std::string name) {
    TimelineRow row{.name = std::move(name)};
    for (const auto& copy : trace.copies) {
        if (copy.direction != direction) continue;
        const std::string label = fmt::format("{} {}", format_bytes(copy.bytes), trace::name(copy.host_kind));
        const auto rate = gb_per_s(copy.bytes, copy.span.duration());
        row.bars.push_back({.span = copy.span,
                            .kind = copy.host_kind,
                            .label = label,
                            .detail = fmt::format("{} in {}{}", label, format_duration(copy.span.duration()),
                                                  rate ? ": " + format_number(*rate) + " GB/s" : "")});
    }
    return row;
}

TimelineRow kernel_row(const trace::Trace& trace) {
    TimelineRow row{.name = "kernels"};
    for (const auto& launch : trace.launches) {
        const bool mapped = trace.was_given_host_memory(launch.origin);
        const std::string label =
            fmt::format("{}{}", trace.text(launch.name), mapped ? " on mapped memory" : "");
        row.bars.push_back(
            {.span = launch.span,
             .kind = mapped ? std::optional(HostKind::mapped) : std::nullopt,
             .label = label,
             .detail = fmt::format("{} ran for {}", label, format_duration(launch.span.duration()))});
    }
    return row;
}

TimelineRow link_row(const trace::Trace& trace, Bytes trace::LinkSample::* direction, std::string name) {
    const auto rate = [](Bytes bytes, trace::Span span) {
        return gb_per_s(bytes, span.duration()).value_or(0);
    };
    double busiest = 0;
    for (const auto& sample : trace.link) {
        busiest = std::max(busiest, rate(std::max(sample.to_device, sample.to_host), sample.span));
    }
    TimelineRow row{.name = std::move(name)};
    for (const auto& sample : trace.link) {
        const double speed = rate(sample.*direction, sample.span);
        row.bars.push_back(
            {.span = sample.span,
             .height = busiest > 0 ? speed / busiest : 0,
             .detail = fmt::format("Measured on the link: {} in {}, {} GB/s", format_bytes(sample.*direction),
                                   format_duration(sample.span.duration()), format_number(speed))});
    }
    return row;
}

}  // namespace

std::vector<TimelineRow> timeline_of(const trace::Trace& trace) {
    const auto extent = trace.extent();
    if (!extent) return {};
    std::vector rows{call_row(trace),
                     copy_row(trace, trace::Direction::h2d, "uploads"),
                     kernel_row(trace),
                     copy_row(trace, trace::Direction::d2h, "downloads"),
                     link_row(trace, &trace::LinkSample::to_device, "link up"),
                     link_row(trace, &trace::LinkSample::to_host, "link down")};
    std::erase_if(rows, [](const TimelineRow& row) { return row.bars.empty(); });
    for (auto& row : rows) {
        for (auto& bar : row.bars)
            bar.span = {.start = bar.span.start - extent->start, .end = bar.span.end - extent->start};
    }
    return rows;
}

}  // namespace pinscope::analysis
