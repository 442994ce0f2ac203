#include "core/report/pictures/bars.hpp"

#include <algorithm>

#include "core/report/chart.hpp"

namespace pinscope::report {
namespace {

Scene::Ink part_ink(std::size_t part, Scene::Ink whole) {
    return part == 1 ? Scene::Ink{kernel_colour, whole.opacity} : whole.faded(part == 0 ? 1 : 0.5);
}

void draw_bar(Scene& scene, const Bars::Bar& bar, Scene::Rect rect) {
    const Scene::Ink ink{bar.colour(), bar.is_faint ? 0.4 : 1};
    if (bar.parts.empty()) scene.add(Scene::Box{rect, ink});
    double x = rect.x;
    for (std::size_t part = 0; part < bar.parts.size(); ++part) {
        const double width = rect.width * bar.parts[part];
        if (width > 0) scene.add(Scene::Box{{x, rect.y, width, rect.height}, part_ink(part, ink)});
        x += width;
    }
}

}  // namespace

std::string_view Bars::Bar::colour() const {
    return colour_of(kind);
}

double Bars::share_of(const Bar& bar) const {
    return bar.amount > 0 ? bar.amount / std::ranges::max(bars, {}, &Bar::amount).amount : 0;
}

Scene scene_of(const Bars& bars, Scene::Size room) {
    double labels = 0;
    double figures = 0;
    for (const auto& bar : bars.bars) {
        labels = std::max(labels, text_width(bar.label));
        figures = std::max(figures, text_width(bar.shown));
    }
    // Bars one under another start at one edge, as far as their labels let them.
    labels = std::clamp(labels, std::min(room.width / 4, 200.0), 420.0);
    figures = std::min(figures, 260.0);
    const double key = bars.key.empty() ? 0 : 24;
    const auto count = static_cast<double>(bars.bars.size());
    const double row = std::clamp((room.height - key) / std::max(count, 1.0), 20.0, 46.0);
    Scene scene{{std::max(room.width, labels + figures + 220), key + row * count + 2}, bars.title};
    const double left = labels + 12;

    double x = left;
    for (std::size_t part = 0; part < bars.key.size(); ++part) {
        const double width = text_width(bars.key[part], Scene::small_type);
        scene.add(Scene::Box{
            {x, 5, 12, 12},
            part_ink(part, {colour_of(bars.bars.empty() ? std::nullopt : bars.bars.front().kind)})});
        scene.write({{x + 16, 11}, bars.key[part], width, Scene::Anchor::start, Scene::small_type});
        x += width + 30;
    }
    double top = key + 1;
    for (const auto& bar : bars.bars) {
        const double length = 1 + (scene.size.width - left - figures - 14) * bars.share_of(bar);
        const double middle = top + row / 2;
        scene.write({{left - 8, middle}, bar.label, labels, Scene::Anchor::end});
        draw_bar(scene, bar, {left, top + row * 0.12, length, row * 0.76});
        scene.write({{left + length + 6, middle}, bar.shown, figures, Scene::Anchor::start});
        scene.targets.push_back({{1, top, scene.size.width - 2, row}, bar.label + ": " + bar.shown});
        scene.spoken += ". " + scene.targets.back().spoken;
        top += row;
    }
    return scene;
}

}  // namespace pinscope::report
