#include "core/report/lab_pictures.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/base/text.hpp"

namespace pinscope::report {
namespace {

using analysis::LabRow;

const LabRow* same_case_in(LabRows rows, const lab::Case& asked) {
    const auto found = std::ranges::find(rows, asked, [](const LabRow& row) { return row.point.asked; });
    return found != rows.end() ? &*found : nullptr;
}

Chart::Series series_for(const LabRow& row) {
    Chart::Series series = look_of(row.point.asked.mode, row.seen.overall);
    series.name = row.point.asked.mode_label();
    return series;
}

void add_curves(Chart& chart, LabRows rows, Quantity quantity, bool is_baseline) {
    for (const LabRow& row : rows) {
        const auto place = place_on_curve(row, quantity);
        if (!place) continue;
        Chart::Series look = series_for(row);
        look.name += is_baseline ? ", baseline" : "";
        look.is_faint = is_baseline;
        auto series = std::ranges::find(chart.series, look.name, &Chart::Series::name);
        if (series == chart.series.end()) series = chart.series.insert(series, std::move(look));
        series->points.insert(std::ranges::upper_bound(series->points, place->x, {}, &Chart::Point::x),
                              *place);
    }
}

/// Level modes lie on one line, where one marker would hide the others.
void set_markers_apart(Chart& chart) {
    if (chart.series.size() <= 3) return;
    double place = -static_cast<double>(chart.series.size() - 1) / 2;
    for (auto& series : chart.series) series.marker_shift = place++;
}

Chart::Axis axis_for(LabRows rows, Quantity quantity) {
    if (quantity == Quantity::link_bytes) return {"counted on the link", Chart::Unit::bytes, true};
    if (quantity == Quantity::time) return {"time of a pass", Chart::Unit::nanoseconds, true};
    const auto* access = analysis::access_in(rows);
    if (access == nullptr) return {"effective GB/s"};
    return {fmt::format("time of a {}", access->name), Chart::Unit::nanoseconds, !access->leaves_out_copies};
}

Bars::Bar pass_bar(const LabRow& row, bool is_baseline) {
    const lab::Point& point = row.point;
    Bars::Bar bar{.label = point.asked.mode_label() + (is_baseline ? ", baseline" : ""),
                  .amount = as_double(analysis::judged_time(point)),
                  .kind = row.seen.overall,
                  .is_faint = is_baseline};
    const auto* access = analysis::access_of(point);
    const std::string each =
        access != nullptr
            ? fmt::format("{} a {}", format_nanoseconds(*analysis::time_per_access(point)), access->name)
            : format_number(row.gb_per_s()) + " GB/s";
    bar.shown = fmt::format("{}, {}{}", format_duration(analysis::judged_time(point)), each,
                            point.wrong_result ? ", WRONG" : "");
    // A kernel on mapped memory is the transfer, and keeps that colour.
    if ((access != nullptr && access->leaves_out_copies) || (row.seen.copies == 0 && row.seen.overall))
        return bar;
    for (const Nanos phase : {point.phases.upload, point.phases.kernel, point.phases.download})
        bar.parts.push_back(as_double(phase) / as_double(point.pass.median));
    return bar;
}

}  // namespace

Chart::Series look_of(lab::Mode mode, std::optional<trace::HostKind> seen) {
    struct Look {
        std::string_view shade;
        Chart::Marker marker;
        std::vector<double> dashes;
    };
    using enum Chart::Marker;
    // In the order of lab::Mode. No two share a marker, so that they can be told apart in grey.
    static const std::array<Look, 9> looks{{{"", solid_triangle, {}},
                                            {"", solid_circle, {}},
                                            {"#7A6FD0", cross, {1, 2}},
                                            {"#56B4E9", square, {5, 2}},
                                            {"#5A7FA0", plus, {1, 2, 1, 5}},
                                            {"", solid_square, {}},
                                            {"#6FBF4A", circle, {8, 3}},
                                            {"#2F5BEA", diamond, {6, 2, 1, 2}},
                                            {"#1FA8C4", inverted_triangle, {2.5, 2.5}}}};
    const Look& look = looks.at(static_cast<std::size_t>(mode));
    return {.kind = seen,
            .marker = look.marker,
            .shade = seen == lab::info(mode).expected ? look.shade : "",
            .dashes = look.dashes};
}

std::optional<Chart::Point> place_on_curve(const LabRow& row, Quantity quantity) {
    const double size = row.point.asked.size.as_double();
    if (quantity == Quantity::time) return {{size, as_double(row.point.pass.median)}};
    if (quantity == Quantity::taught)
        return {{size, analysis::time_per_access(row.point).value_or(row.gb_per_s())}};
    if (!row.seen.link) return std::nullopt;
    return {{size, std::max(1.0, (row.seen.link->to_device + row.seen.link->to_host).as_double())}};
}

Chart sweep_chart(LabRows rows, const std::optional<lab::Link>& link, Quantity quantity, LabRows baseline) {
    Chart chart{.x = {"size of each array", Chart::Unit::bytes, true}, .y = axis_for(rows, quantity)};
    const bool is_rate = chart.y.unit == Chart::Unit::number;
    chart.title = is_rate ? "Effective bandwidth" : "By size: " + chart.y.label;
    add_curves(chart, rows, quantity, false);
    set_markers_apart(chart);
    add_curves(chart, baseline, quantity, true);
    if (chart.is_empty()) return chart;
    Chart::Series guide{.look = Chart::Look::dashes};
    if (const auto ceiling = link && is_rate ? link->ceiling() : std::nullopt) {
        const auto sizes = chart.x_range();
        guide.name = link->label() + ", one way";
        guide.points = {{sizes.low * 1.5, *ceiling}, {sizes.high / 1.5, *ceiling}};
    } else if (quantity == Quantity::link_bytes) {
        guide.name = "the arrays' bytes";
        for (const LabRow& row : rows)
            guide.points.push_back({row.point.asked.size.as_double(), row.point.payload.as_double()});
    }
    // A sparse kernel's effective rate can be a hundred times the link's, which would flatten the other
    // lines.
    if (is_rate)
        chart.y.is_logarithmic = chart.y_range().high > 4 * (guide.points.empty() ? 64 : guide.points[0].y);
    if (!guide.points.empty()) chart.series.push_back(std::move(guide));
    return chart;
}

Bars pass_bars(LabRows rows, LabRows baseline) {
    if (rows.empty()) return {};
    const auto* access = analysis::access_in(rows);
    Bars bars{
        .title = fmt::format("{} at {}, without allocating",
                             access != nullptr && access->leaves_out_copies ? "The kernel alone" : "One pass",
                             format_bytes(rows.front().point.asked.size))};
    for (const LabRow& row : rows) bars.bars.push_back(pass_bar(row, false));
    for (const LabRow& row : baseline) bars.bars.push_back(pass_bar(row, true));
    const auto is_cut_up = [](const Bars::Bar& bar) {
        return !bar.parts.empty() && std::ranges::max(bar.parts) < 1;
    };
    if (std::ranges::any_of(bars.bars, is_cut_up)) {
        bars.key = {"solid: upload", "kernel on GPU memory", "pale: download"};
    } else {
        for (auto& bar : bars.bars) bar.parts.clear();
    }
    return bars;
}

Chart break_even_chart(LabRows rows) {
    Chart chart{.title = "Pinning once, and then so many passes",
                .x = {.label = "passes with the same buffers"},
                .y = {.label = "total time", .unit = Chart::Unit::nanoseconds}};
    const auto total = [](const lab::Point& point, double passes) {
        return Chart::Point{passes, as_double(point.pinning) + passes * as_double(point.pass.median)};
    };
    const auto pageable =
        std::ranges::find(rows, lab::Mode::pageable, [](const LabRow& row) { return row.point.asked.mode; });
    Chart::Series crossings{
        .name = "ahead of pageable from here", .look = Chart::Look::dots, .marker = Chart::Marker::circle};
    double last = 10;
    for (const LabRow& row : rows) {
        const auto reuses =
            pageable != rows.end() ? analysis::reuses_to_pay(row.point, pageable->point) : std::nullopt;
        if (!reuses) continue;
        crossings.points.push_back(total(row.point, static_cast<double>(*reuses)));
        last = std::max(last, 10 * std::ceil(static_cast<double>(*reuses) / 5));
    }
    for (const LabRow& row : rows) {
        Chart::Series& series = chart.series.emplace_back(series_for(row));
        for (int step = 0; step <= 5; ++step) series.points.push_back(total(row.point, last * step / 5));
    }
    set_markers_apart(chart);
    if (!crossings.points.empty()) chart.series.push_back(std::move(crossings));
    return chart;
}

PathPicture race_of(LabRows rows, Remark remark) {
    PathPicture picture;
    for (const LabRow& row : rows) {
        const lab::Point& point = row.point;
        picture.title =
            fmt::format("The data path of {} at {}", point.asked.kernel, format_bytes(point.asked.size));
        if (!point.traced) continue;
        picture.lanes.push_back({point.asked.mode_label(), analysis::path_of(*point.traced),
                                 fmt::format("{} Untraced, a pass takes {}.", what_was_seen(row),
                                             format_duration(point.pass.median))});
        if (remark == Remark::what_it_is && !row.disagreement)
            picture.lanes.back().remark = lab::info(point.asked.mode).summary;
    }
    return picture;
}

std::vector<LabRow> racers_among(LabRows rows, std::optional<lab::Mode> chosen) {
    std::vector<LabRow> racers(rows.begin(), rows.end());
    const auto rank = [&](const LabRow& row) {
        const lab::Mode mode = row.point.asked.mode;
        if (mode == chosen) return 0;
        const bool is_replaced = chosen && lab::info(mode).expected == lab::info(*chosen).expected;
        return lab::is_basic(mode) && !is_replaced ? 1 : 2;
    };
    std::ranges::stable_sort(racers, {}, rank);
    racers.resize(std::min<std::size_t>(racers.size(), 3));
    std::ranges::sort(racers, {}, [](const LabRow& row) { return row.point.asked.mode; });
    return racers;
}

std::string against_baseline(LabRows rows, LabRows baseline) {
    std::vector<std::string> parts;
    for (const LabRow& row : rows) {
        const LabRow* before = same_case_in(baseline, row.point.asked);
        if (before == nullptr) continue;
        const double speed =
            as_double(analysis::judged_time(before->point)) / as_double(analysis::judged_time(row.point));
        std::string change = "level";
        if (analysis::beats(row.point, before->point)) change = format_factor(speed) + " as fast";
        if (analysis::beats(before->point, row.point)) change = format_factor(1 / speed) + " as slow";
        parts.push_back(row.point.asked.mode_label() + " is " + change);
    }
    return parts.empty() ? "" : "Beside the baseline, " + join_as_prose(parts) + '.';
}

std::string what_was_seen(const LabRow& row) {
    if (!row.point.traced) return "It was not traced.";
    if (row.disagreement) return "Not as asked: the trace shows " + row.observed_label() + '.';
    const lab::Mode mode = row.point.asked.mode;
    if (row.seen.copies == 0) return "As asked: no copy; the kernel was given host memory.";
    const bool is_in_pieces = mode == lab::Mode::overlapped || mode == lab::Mode::staged;
    return fmt::format("As asked: {}, {}.", counted(row.seen.copies, "copy", "copies"),
                       row.observed_label() + (is_in_pieces && row.seen.copies > 2 ? ", in pieces" : ""));
}

}  // namespace pinscope::report
