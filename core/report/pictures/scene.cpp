#include "core/report/pictures/scene.hpp"

#include <fmt/format.h>

#include <array>

#include "core/base/overloaded.hpp"
#include "core/base/text.hpp"
#include "core/report/outline.hpp"

namespace pinscope::report {
namespace {

/// In ems of DejaVu Sans, which is among the widest in use.
double letter_width(std::string_view letter) {
    if (letter.size() > 1) return letter == "µ" ? 0.64 : 1.0;
    if (contains("iljI.,:;' ", letter)) return 0.33;
    if (contains("ftr-()/!", letter)) return 0.42;
    if (contains("mwMW%@+=<>#&", letter)) return 0.99;
    return std::isupper(static_cast<unsigned char>(letter.front())) != 0 ? 0.76 : 0.64;
}

std::size_t letter_length(std::string_view text) {
    return std::max<std::size_t>(printable_length(text), 1);
}

std::string svg_paint(std::string_view attribute, const std::optional<Scene::Ink>& ink) {
    if (!ink) return fmt::format(R"( {}="none")", attribute);
    return fmt::format(R"( {}="{}")", attribute, ink->colour) +
           (ink->opacity < 1 ? fmt::format(R"( {}-opacity="{:.2f}")", attribute, ink->opacity) : "");
}

std::string svg_stroke(const std::optional<Scene::Pen>& pen) {
    if (!pen) return {};
    return svg_paint("stroke", pen->ink) + fmt::format(R"( stroke-width="{:.1f}")", pen->width) +
           (pen->is_dashed ? R"( stroke-dasharray="6 4")" : "");
}

std::string svg_points(const std::vector<Scene::Point>& points) {
    std::string text;
    for (const auto [x, y] : points) text += fmt::format("{}{:.1f},{:.1f}", text.empty() ? "" : " ", x, y);
    return text;
}

std::string svg_shape(const Scene::Shape& shape) {
    return std::visit(
        Overloaded{[](const Scene::Box& box) {
                       return fmt::format(
                           R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="{:.1f}"{}{}/>)",
                           box.rect.x, box.rect.y, box.rect.width, box.rect.height, box.radius,
                           svg_paint("fill", box.fill), svg_stroke(box.outline));
                   },
                   [](const Scene::Line& line) {
                       return fmt::format(R"(<polyline points="{}" fill="none"{}/>)", svg_points(line.points),
                                          svg_stroke(line.pen));
                   },
                   [](const Scene::Polygon& polygon) {
                       return fmt::format(R"(<polygon points="{}"{}/>)", svg_points(polygon.points),
                                          svg_paint("fill", polygon.fill));
                   },
                   [](const Scene::Text& text) {
                       constexpr std::array anchors{"start", "middle", "end"};
                       return fmt::format(
                           R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" font-size="{:.1f}"{}{}>{}</text>)",
                           text.at.x, text.at.y + 0.35 * text.size,
                           anchors.at(static_cast<std::size_t>(text.anchor)), text.size,
                           text.is_bold ? R"( font-weight="bold")" : "", svg_paint("fill", text.ink),
                           escape_html(text.text));
                   }},
        shape);
}

}  // namespace

double text_width(std::string_view text, double size, bool is_bold) {
    double ems = 0;
    for (; !text.empty(); text.remove_prefix(letter_length(text)))
        ems += letter_width(text.substr(0, letter_length(text)));
    return ems * size * (is_bold ? 1.14 : 1);
}

void Scene::add(Shape shape) {
    shapes.push_back(std::move(shape));
}

void Scene::write(Text text) {
    if (text.text.empty() || text.room <= 0) return;
    text.text = printable(text.text);
    text.size *= std::clamp(text.room / text_width(text.text, text.size, text.is_bold), 0.78, 1.0);
    if (text_width(text.text, text.size, text.is_bold) > text.room + 0.5) {
        std::size_t kept = 0;
        for (double width = text_width("…", text.size, text.is_bold); kept < text.text.size();) {
            const auto letter =
                std::string_view(text.text).substr(kept, letter_length(text.text.substr(kept, 4)));
            width += text_width(letter, text.size, text.is_bold);
            if (width > text.room) break;
            kept += letter.size();
        }
        text.text.erase(kept).append("…");
    }
    add(std::move(text));
}

void Scene::arrow(Point from, double to, const Pen& pen) {
    const double head = 5 + 1.5 * pen.width;
    const double base = to > from.x ? to - head : to + head;
    add(Line{{from, {base, from.y}}, pen});
    add(Polygon{{{to, from.y}, {base, from.y - 0.6 * head}, {base, from.y + 0.6 * head}}, pen.ink});
}

std::string as_svg(const Scene& scene) {
    std::string svg = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0:.0f} {1:.0f}" font-family="sans-serif" role="img">)"
        R"(<title>{2}</title><rect width="{0:.0f}" height="{1:.0f}" fill="{3}"/>)",
        scene.size.width, scene.size.height, escape_html(scene.spoken), Scene::Ink::paper);
    for (const auto& shape : scene.shapes) svg += svg_shape(shape);
    return svg + "</svg>";
}

}  // namespace pinscope::report
