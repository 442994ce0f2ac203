#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/base/units.hpp"
#include "core/report/chart.hpp"
#include "core/report/outline.hpp"

namespace pinscope::report {
namespace {

constexpr double plot_left = 74;
constexpr double plot_right = 580;
constexpr double plot_top = 12;
constexpr double plot_bottom = 232;

struct Scale {
    const Chart::Axis* axis;
    Chart::Range range;
    double from;
    double to;

    [[nodiscard]] double at(double value) const {
        const auto place = [&](double it) {
            return axis->is_logarithmic ? std::log(std::max(it, range.low)) : it;
        };
        return std::lerp(from, to,
                         (place(value) - place(range.low)) / (place(range.high) - place(range.low)));
    }

    [[nodiscard]] std::vector<double> ticks() const {
        std::vector<double> values;
        const bool is_binary = axis->unit == Chart::Unit::bytes;
        if (axis->is_logarithmic) {
            const double base = is_binary ? 4 : 10;
            const double first = std::ceil(std::log(range.low) / std::log(base));
            const double count = std::floor(std::log(range.high) / std::log(base)) - first + 1;
            const int stride = count > 9 ? static_cast<int>(std::ceil(count / 9)) : 1;
            for (int step = 0; step < count; step += stride) values.push_back(std::pow(base, first + step));
            return values;
        }
        const double rough = range.high / 6;
        const double step = is_binary ? std::exp2(std::ceil(std::log2(rough))) : round_step(rough);
        for (int index = 0; index * step <= range.high; ++index) values.push_back(index * step);
        return values;
    }

    [[nodiscard]] std::string label(double value) const {
        if (value == 0) return "0";
        if (axis->unit == Chart::Unit::bytes)
            return format_bytes({static_cast<std::uint64_t>(std::llround(value))});
        return axis->unit == Chart::Unit::nanoseconds ? format_nanoseconds(value)
                                                      : fmt::format("{:.7g}", value);
    }
};

std::string opening(double height) {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 790 {0}" font-family="sans-serif" font-size="12">)"
        R"(<rect width="790" height="{0}" fill="white"/>)",
        height);
}

std::string text_at(double x, double y, std::string_view anchor, std::string_view text) {
    return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="#333">{}</text>)", x, y, anchor,
                       escape_html(text));
}

const char* opacity_of(const Chart::Series& series) {
    return series.is_faint ? R"( opacity="0.4")" : "";
}

std::string marker_at(double x, double y, const Chart::Series& series) {
    constexpr std::array shapes{"m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
                                "m-3-3h6v6h-6z",
                                "m0-4l4 7h-8z",
                                "m0-4l4 4l-4 4l-4-4z",
                                "m-3-3l6 6m0-6l-6 6",
                                "m-4 0h8m-4-4v8",
                                "m0 4l4-7h-8z"};
    const auto marker = static_cast<std::size_t>(series.marker);
    return fmt::format(R"(<path d="M{:.1f} {:.1f}{}" fill="{}" stroke="{}" stroke-width="1.3"{}/>)", x, y,
                       shapes.at(marker % shapes.size()), marker >= shapes.size() ? series.colour() : "none",
                       series.colour(), opacity_of(series));
}

std::string stroke(const std::string& path, const Chart::Series& series) {
    constexpr double width = 1.5;
    std::vector<double> dashes = series.look == Chart::Look::dashes ? std::vector{4.0, 2.0} : series.dashes;
    for (double& length : dashes) length *= width;
    return fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}"{}{}/>)", path,
                       series.colour(), width,
                       dashes.empty() ? "" : fmt::format(R"( stroke-dasharray="{}")", fmt::join(dashes, " ")),
                       opacity_of(series));
}

bool has_markers(const Chart::Series& series) {
    return series.look == Chart::Look::line || series.look == Chart::Look::dots;
}

std::string draw(const Chart& chart, const Chart::Series& series, const Scale& x, const Scale& y) {
    std::string svg;
    std::string path;
    for (const auto& point : series.points) {
        if (series.look == Chart::Look::steps && !path.empty()) path += fmt::format("H{:.1f}", x.at(point.x));
        path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x.at(point.x), y.at(point.y));
    }
    for (const auto& place : marker_places(chart, series, 6 / (plot_right - plot_left))) {
        if (has_markers(series)) svg += marker_at(x.at(place.x), y.at(place.y), series);
    }
    return path.empty() || series.look == Chart::Look::dots ? svg : svg + stroke(path, series);
}

std::string legend_entry(const Chart::Series& series, double y) {
    constexpr double left = plot_right + 12;
    std::string svg = text_at(left + 28, y + 4, "start", series.name);
    if (series.look != Chart::Look::dots) svg += stroke(fmt::format("M{} {}h22", left, y), series);
    return has_markers(series) ? svg + marker_at(left + 11, y, series) : svg;
}

}  // namespace

std::string as_svg(const Chart& chart) {
    const Scale x{&chart.x, chart.x_range(), plot_left, plot_right};
    const Scale y{&chart.y, chart.y_range(), plot_bottom, plot_top};
    std::string svg = opening(chart_height);
    for (const double tick : x.ticks()) {
        svg +=
            fmt::format(R"(<path d="M{:.1f} {}V{}" stroke="#e4e4e4"/>)", x.at(tick), plot_top, plot_bottom);
        svg += text_at(x.at(tick), plot_bottom + 16, "middle", x.label(tick));
    }
    for (const double tick : y.ticks()) {
        svg +=
            fmt::format(R"(<path d="M{} {:.1f}H{}" stroke="#e4e4e4"/>)", plot_left, y.at(tick), plot_right);
        svg += text_at(plot_left - 6, y.at(tick) + 4, "end", y.label(tick));
    }
    svg += fmt::format(R"(<path d="M{} {}V{}H{}" fill="none" stroke="#888"/>)", plot_left, plot_top,
                       plot_bottom, plot_right);
    svg += text_at((plot_left + plot_right) / 2, plot_bottom + 35, "middle", chart.x.label);
    svg += R"svg(<g transform="rotate(-90)">)svg" +
           text_at(-(plot_top + plot_bottom) / 2, 12, "middle", chart.y.label) + "</g>";
    double legend_y = plot_top - 10;
    for (const auto& series : chart.series)
        svg += draw(chart, series, x, y) + legend_entry(series, legend_y += 18);
    return svg + "</svg>";
}

}  // namespace pinscope::report
