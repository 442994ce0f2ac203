#include "core/report/charts.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace pinscope::report {
namespace {

using trace::Direction;
using trace::HostKind;

Chart::Axis size_axis(std::string label) {
    return {.label = std::move(label), .unit = Chart::Unit::bytes, .is_logarithmic = true};
}

std::string way(Direction direction) {
    return direction == Direction::h2d ? "uploads" : "downloads";
}

Bars size_bars(const analysis::RecordingAnalysis& recording) {
    std::map<std::pair<Bytes, HostKind>, std::pair<std::uint64_t, Bytes>> sums;
    for (const auto& size : recording.sizes) {
        auto& [count, bytes] = sums[{size.up_to, size.host_kind}];
        count += size.count;
        bytes += size.bytes;
    }
    Bars bars{.title = "Transfer sizes"};
    for (const auto& [key, sum] : sums) {
        bars.bars.push_back(
            {.label = fmt::format("up to {}, {}", format_bytes(key.first), trace::name(key.second)),
             .amount = static_cast<double>(sum.first),
             .shown = counted(sum.first, "copy", "copies") + ", " + format_bytes(sum.second),
             .kind = key.second});
    }
    return bars;
}

Chart achieved_bandwidth(const analysis::RecordingAnalysis& recording) {
    Chart chart{
        .title = "Achieved bandwidth", .x = size_axis("size of a copy"), .y = {.label = "GB/s, call to end"}};
    std::map<std::pair<HostKind, Direction>, std::vector<Chart::Point>> achieved;
    for (const auto& size : recording.sizes) {
        if (const auto rate = gb_per_s(size.bytes, size.time))
            achieved[{size.host_kind, size.direction}].push_back(
                {(size.bytes / size.count).as_double(), *rate});
    }
    const auto& costs = recording.subject->costs;
    for (auto& [key, points] : achieved) {
        const auto [kind, direction] = key;
        chart.series.push_back(
            {.name = fmt::format("{} {}", trace::name(kind), way(direction)),
             .kind = kind,
             .look = Chart::Look::dots,
             .marker = direction == Direction::h2d ? Chart::Marker::triangle : Chart::Marker::square,
             .points = std::move(points)});
    }
    if (!costs.is_calibrated() || chart.is_empty()) return chart;
    for (const HostKind kind : {HostKind::pageable, HostKind::pinned}) {
        for (const Direction direction : {Direction::h2d, Direction::d2h}) {
            auto& curve = chart.series.emplace_back(
                Chart::Series{.name = fmt::format("lab: {} {}", trace::name(kind), way(direction)),
                              .kind = kind,
                              .look = direction == Direction::h2d ? Chart::Look::line : Chart::Look::dashes,
                              .marker = Chart::Marker::plus});
            for (const auto& [size, time] :
                 (kind == HostKind::pinned ? costs.pinned(direction) : costs.pageable(direction)).points()) {
                curve.points.push_back({size.as_double(), gb_per_s(size, time).value_or(0)});
            }
        }
    }
    return chart;
}

Chart locked_memory(const analysis::RecordingAnalysis& recording) {
    Chart chart{.title = "Locked RAM",
                .x = {.label = "time since the first CUDA call", .unit = Chart::Unit::nanoseconds},
                .y = {.label = "locked", .unit = Chart::Unit::bytes}};
    const auto& changes = recording.ledger.over_time;
    if (changes.empty()) return chart;
    const trace::Span extent = recording.subject->extent;
    auto& points = chart.series
                       .emplace_back(Chart::Series{
                           .name = "all processes", .kind = HostKind::pinned, .look = Chart::Look::steps})
                       .points;
    points.push_back({0, 0});
    // Of many changes, each stretch keeps its highest and its last.
    const std::size_t stride = changes.size() / 500 + 1;
    for (std::size_t first = 0; first < changes.size(); first += stride) {
        const auto part = std::span(changes).subspan(first, std::min(stride, changes.size() - first));
        for (const auto& [time, bytes] :
             {std::ranges::max(part, {}, &std::pair<Nanos, Bytes>::second), part.back()}) {
            points.push_back({as_double(time - extent.start), bytes.as_double()});
        }
    }
    points.push_back({as_double(extent.duration()), points.back().y});
    return chart;
}

}  // namespace

void add_charts(Outline& outline, const analysis::RecordingAnalysis& recording) {
    if (Bars sizes = size_bars(recording); !sizes.bars.empty()) outline.blocks.emplace_back(std::move(sizes));
    outline.chart(achieved_bandwidth(recording));
    outline.chart(locked_memory(recording));
}

}  // namespace pinscope::report
