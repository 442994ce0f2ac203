#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace pinscope::report {

/// A picture as plain shapes, which the window and the SVG writer both paint. Its unit is a pixel beside type
/// of `Scene::type_size`; a painter scales it as a whole.
struct Scene {
    static constexpr double type_size = 13;
    static constexpr double small_type = 11.5;

    struct Point {
        double x = 0;
        double y = 0;
    };
    struct Size {
        double width = 0;
        double height = 0;
    };
    struct Rect {
        double x = 0;
        double y = 0;
        double width = 0;
        double height = 0;

        [[nodiscard]] double right() const { return x + width; }
        [[nodiscard]] double bottom() const { return y + height; }
        [[nodiscard]] Point centre() const { return {x + width / 2, y + height / 2}; }
    };
    struct Ink {
        /// These two follow the theme.
        static constexpr std::string_view text = "#1B1D21";
        static constexpr std::string_view paper = "#FFFFFE";

        std::string_view colour = text;
        double opacity = 1;

        [[nodiscard]] Ink faded(double by) const { return {colour, opacity * by}; }
    };
    struct Pen {
        Ink ink{};
        double width = 1;
        bool is_dashed = false;
    };

    struct Box {
        Rect rect;
        std::optional<Ink> fill{};
        std::optional<Pen> outline{};
        double radius = 0;
    };
    struct Line {
        std::vector<Point> points;
        Pen pen;
    };
    struct Polygon {
        std::vector<Point> points;
        Ink fill;
    };
    enum class Anchor : std::uint8_t { start, middle, end };
    struct Text {
        Point at;  ///< Midway up its letters.
        std::string text;
        double room = 0;  ///< The width that it must keep within.
        Anchor anchor = Anchor::middle;
        double size = type_size;
        bool is_bold = false;
        Ink ink{};
    };
    using Shape = std::variant<Box, Line, Polygon, Text>;

    /// A part that can be picked, in the order of what the picture was made from.
    struct Target {
        Rect rect;
        std::string spoken;
    };

    Size size;
    std::string spoken;  ///< What it shows, in words.
    std::vector<Shape> shapes{};
    std::vector<Target> targets{};

    void add(Shape shape);
    /// Shrinks it a little to fit its room, and then cuts it short.
    void write(Text text);
    /// Its tip is at `to`. It is level.
    void arrow(Point from, double to, const Pen& pen);
};

/// Errs on the wide side, since the font is the reader's.
double text_width(std::string_view text, double size = Scene::type_size, bool is_bold = false);

inline constexpr Scene::Ink quiet_ink{Scene::Ink::text, 0.68};

std::string as_svg(const Scene& scene);

}  // namespace pinscope::report
