#include "core/report/pictures/budget_picture.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/report/pictures/roles.hpp"

namespace pinscope::report {
namespace {

double share_in(const analysis::TimeParts& parts, analysis::Part part) {
    return as_double(parts[part]) / std::max(as_double(parts.total()), 1.0);
}

std::string figures_of(const analysis::TimeParts& parts, analysis::Part part) {
    return fmt::format("{}, {:.0f}%", parts[part] > Nanos::zero() ? format_duration(parts[part]) : "0",
                       100 * share_in(parts, part));
}

std::string words_for(const analysis::TimeParts& parts, analysis::Part part) {
    return fmt::format("{} {}", analysis::name(part), figures_of(parts, part));
}

/// The shares, which the bar has too, give way if the key would need a second line.
Key key_of(const analysis::TimeParts& parts, double width) {
    Key key;
    for (const auto part : analysis::all_parts) {
        if (parts[part] > Nanos::zero()) key.emplace_back(analysis::role_of(part), words_for(parts, part));
    }
    if (width_of(key) <= width) return key;
    for (auto& [role, words] : key) words.erase(words.rfind(','));
    return key;
}

void draw_budget_row(Scene& scene, const BudgetPicture::Row& row, Nanos longest, double bar) {
    double top = scene.size.height;
    if (!row.name.empty()) {
        scene.write({{2, top + 12},
                     row.name + ": " + format_duration(row.parts.total()),
                     scene.size.width - 4,
                     Scene::Anchor::start,
                     Scene::type_size,
                     true});
        top += 23;
    }
    const double length =
        (scene.size.width - 4) * as_double(row.parts.total()) / std::max(as_double(longest), 1.0);
    double x = 2;
    for (const auto part : analysis::all_parts) {
        const RoleLook look = look_of(analysis::role_of(part));
        const std::string name(analysis::name(part));
        const std::string spoken = words_for(row.parts, part);
        const Scene::Rect rect{x, top + 1, length * share_in(row.parts, part), bar};
        x = rect.right();
        if (rect.width > 0) scene.add(Scene::Box{rect, Scene::Ink{look.colour}});
        for (const std::string& words :
             {fmt::format("{} {:.0f}%", name, 100 * share_in(row.parts, part)), name}) {
            if (text_width(words) > rect.width - 4) continue;
            scene.write({.at = rect.centre(), .text = words, .room = rect.width, .ink = look.label_ink()});
            break;
        }
        scene.targets.push_back({rect, spoken});
        scene.spoken += ". " + spoken;
    }
    // A part of no time has a key of no size, so that the targets keep their order.
    const auto places = draw_key(scene, key_of(row.parts, scene.size.width), {3, top + bar + 3});
    auto place = places.begin();
    for (const auto part : analysis::all_parts)
        scene.targets.push_back(
            {row.parts[part] > Nanos::zero() ? *place++ : Scene::Rect{}, words_for(row.parts, part)});
}

}  // namespace

Table table_of(const BudgetPicture& picture) {
    Table table{.columns = {{picture.title, Table::Align::left}}};
    for (const auto& row : picture.rows) table.columns.push_back({row.name});
    const analysis::TimeParts& first = picture.rows.front().parts;
    const auto most = std::ranges::max(analysis::all_parts, {}, [&](auto part) { return first[part]; });
    if (picture.rows.size() == 1) table.columns.push_back({"", Table::Align::left});
    for (const auto part : analysis::all_parts) {
        auto& cells = table.rows.emplace_back(1, std::string(analysis::name(part)));
        for (const auto& row : picture.rows) cells.push_back(figures_of(row.parts, part));
        const double length = 40 * as_double(first[part]) / std::max(as_double(first[most]), 1.0);
        if (picture.rows.size() == 1) cells.emplace_back(static_cast<std::size_t>(std::lround(length)), '#');
    }
    return table;
}

Scene scene_of(const BudgetPicture& picture, Scene::Size room) {
    Scene scene{{std::max(room.width, 280.0), 0}, picture.title};
    Nanos longest{};
    for (const auto& row : picture.rows) longest = std::max(longest, row.parts.total());
    for (const auto& row : picture.rows) draw_budget_row(scene, row, longest, picture.bar_height);
    return scene;
}

}  // namespace pinscope::report
