#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/kinds.hpp"

namespace pinscope::report {

/// A plot as data, which a report draws as SVG and the window draws itself.
struct Chart {
    enum class Unit : std::uint8_t { number, bytes, nanoseconds };
    enum class Look : std::uint8_t { line, dashes, dots, steps };
    enum class Marker : std::uint8_t {
        circle,
        square,
        triangle,
        diamond,
        cross,
        plus,
        inverted_triangle,
        solid_circle,
        solid_square,
        solid_triangle
    };

    struct Axis {
        std::string label;
        Unit unit = Unit::number;
        bool is_logarithmic = false;
    };
    struct Point {
        double x = 0;
        double y = 0;
    };
    struct Series {
        std::string name;
        std::optional<trace::HostKind> kind{};
        Look look = Look::line;
        Marker marker = Marker::circle;  ///< Tells apart series of one colour.
        std::vector<Point> points{};
        std::string_view shade{};      ///< In place of its kind's colour.
        std::vector<double> dashes{};  ///< On and off, in widths of the line.
        double marker_shift = 0;       ///< Along the line, in widths of a marker.
        bool is_faint = false;

        [[nodiscard]] std::string_view colour() const;
    };
    struct Range {
        double low = 0;
        double high = 1;
    };

    std::string title;
    Axis x;
    Axis y;
    std::vector<Series> series{};

    [[nodiscard]] bool is_empty() const;
    /// What each axis should show, with a margin.
    [[nodiscard]] Range x_range() const;
    [[nodiscard]] Range y_range() const;
};

/// The least of 1, 2, 5, 10, 20 and so on that is no less than this: the distance between an axis's ticks.
double round_step(double rough);

/// One colour for each kind, everywhere, as "#RRGGBB"; grey for work that does not cross the link.
std::string_view colour_of(std::optional<trace::HostKind> kind);

inline constexpr std::string_view kernel_colour = "#6B55A3";

/// A series' markers, moved along its line by its shift. `marker_width` is a share of the x axis.
std::vector<Chart::Point> marker_places(const Chart& chart, const Chart::Series& series, double marker_width);

inline constexpr double chart_height = 275;
std::string as_svg(const Chart& chart);

}  // namespace pinscope::report
