#include "core/report/chart.hpp"

#include <algorithm>
#include <cmath>

namespace pinscope::report {
namespace {

std::optional<Chart::Range> extent_of(const Chart& chart, double Chart::Point::* coordinate) {
    std::optional<Chart::Range> range;
    for (const auto& series : chart.series) {
        for (const auto& point : series.points) {
            const double value = point.*coordinate;
            range = range ? Chart::Range{std::min(range->low, value), std::max(range->high, value)}
                          : Chart::Range{value, value};
        }
    }
    return range;
}

Chart::Range with_margin(std::optional<Chart::Range> range, const Chart::Axis& axis, double factor) {
    if (!range) return {1, 10};
    if (axis.is_logarithmic)
        return {std::max(range->low, 1e-6) / factor, std::max(range->high, 1e-6) * factor};
    return {0, range->high > 0 ? range->high * 1.06 : 1};
}

}  // namespace

bool Chart::is_empty() const {
    return std::ranges::all_of(series, [](const Series& each) { return each.points.empty(); });
}

Chart::Range Chart::x_range() const {
    const auto extent = extent_of(*this, &Point::x);
    return with_margin(extent, x, extent && extent->low == extent->high ? 4.2 : 1.5);
}

Chart::Range Chart::y_range() const {
    return with_margin(extent_of(*this, &Point::y), y, 3.3);
}

std::vector<Chart::Point> marker_places(const Chart& chart, const Chart::Series& series,
                                        double marker_width) {
    const auto& points = series.points;
    if (series.marker_shift == 0 || points.size() < 2) return points;
    const auto along = [](const Chart::Axis& axis, double value) {
        return axis.is_logarithmic ? std::log(value) : value;
    };
    const auto between = [&](const Chart::Axis& axis, double from, double to, double share) {
        const double place = std::lerp(along(axis, from), along(axis, to), share);
        return axis.is_logarithmic ? std::exp(place) : place;
    };
    const Chart::Range range = chart.x_range();
    const double shift = std::abs(series.marker_shift) * marker_width *
                         (along(chart.x, range.high) - along(chart.x, range.low));
    std::vector<Chart::Point> places = points;
    for (std::size_t at = 0; at < points.size(); ++at) {
        const std::size_t towards = series.marker_shift > 0 ? at + 1 : at - 1;
        if (towards >= points.size()) continue;
        const auto [x, y] = points[towards];
        const double share =
            std::min(0.45, shift / std::abs(along(chart.x, x) - along(chart.x, points[at].x)));
        places[at] = {between(chart.x, points[at].x, x, share), between(chart.y, points[at].y, y, share)};
    }
    return places;
}

double round_step(double rough) {
    double step = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {2.0, 2.5, 2.0}) step *= step < rough ? factor : 1;
    return step;
}

std::string_view Chart::Series::colour() const {
    return shade.empty() ? colour_of(kind) : shade;
}

std::string_view colour_of(std::optional<trace::HostKind> kind) {
    switch (kind.value_or(trace::HostKind::none)) {
        case trace::HostKind::pageable: return "#D55E00";
        case trace::HostKind::pinned: return "#0072B2";
        case trace::HostKind::mapped: return "#009E73";
        case trace::HostKind::managed: return "#CC79A7";
        default: return "#7A7F87";
    }
}

}  // namespace pinscope::report
