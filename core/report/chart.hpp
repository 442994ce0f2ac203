#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/kinds.hpp"

namespace pinscope::report {

/// A plot as data, which a report draws as SVG and the window draws itself.
struct Chart {
    enum class Unit : std::uint8_t { number, bytes, nanoseconds };
    enum class Look : std::uint8_t { line, dashes, dots, bars, steps };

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
        std::size_t marker = 0;  ///< Tells apart series of one colour.
        std::vector<Point> points{};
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

/// A few named amounts, lying down.
struct Bars {
    struct Bar {
        std::string label;
        double amount = 0;
        std::string shown;
        std::optional<trace::HostKind> kind{};
        std::string_view own_colour{};  ///< For what is no kind of memory.

        [[nodiscard]] std::string_view colour() const;
    };

    std::string title;
    std::vector<Bar> bars{};

    /// Of the longest bar, from 0 to 1.
    [[nodiscard]] double share_of(const Bar& bar) const;
};

/// Bars stand side by side within the factor of 4 that each size class covers: this gives one's two edges.
Chart::Range bar_edges(const Chart& chart, const Chart::Series& series, double x);

/// One colour for each kind, everywhere, as "#RRGGBB"; grey for work that does not cross the link.
std::string_view colour_of(std::optional<trace::HostKind> kind);

std::string as_svg(const Chart& chart);
std::string as_svg(const Bars& bars);

}  // namespace pinscope::report
