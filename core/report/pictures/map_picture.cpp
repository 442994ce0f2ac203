#include "core/report/pictures/map_picture.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/text.hpp"
#include "core/report/chart.hpp"

namespace pinscope::report {
namespace {

using Cell = analysis::LabMap::Cell;

void draw_cell(Scene& scene, const Cell& cell, Scene::Rect rect) {
    const bool has_winner = cell.has_rivals && !cell.is_level();
    const Scene::Ink ink{colour_of(has_winner ? std::optional(cell.kinds.front()) : std::nullopt)};
    scene.add(Scene::Box{rect, ink.faded(has_winner ? 0.42 : 0.2), {}, 4});
    // An edge in the colour of each kind that is in front.
    const double edge = rect.height / static_cast<double>(cell.kinds.size());
    double top = rect.y;
    for (const trace::HostKind kind : cell.kinds)
        scene.add(Scene::Box{{rect.x, std::exchange(top, top + edge), 5, edge}, Scene::Ink{colour_of(kind)}});
    const auto [x, y] = rect.centre();
    const auto& lead = cell.verdict.lead;
    const double room = rect.width - 10;
    const auto whole_or = [&](const std::string& whole, std::string_view shorter) {
        return text_width(whole, Scene::small_type, has_winner) <= 1.25 * room ? whole : std::string(shorter);
    };
    std::vector<std::string> kinds;
    kinds.reserve(cell.kinds.size());
    for (const trace::HostKind kind : cell.kinds) kinds.emplace_back(trace::name(kind));
    const std::string name =
        cell.is_level() ? whole_or(join(kinds, "="), "level") : whole_or(cell.verdict.winner, kinds.front());
    scene.write({.at = {x + 2, lead ? y - 7 : y},
                 .text = name,
                 .room = room,
                 .size = Scene::small_type,
                 .is_bold = has_winner});
    if (!lead) return;
    const std::string factor = format_factor(*lead);
    scene.write({.at = {x + 2, y + 7.5},
                 .text = whole_or(factor + ' ' + cell.verdict.lead_over, factor),
                 .room = room,
                 .size = Scene::small_type});
}

}  // namespace

std::string headline_of(const analysis::LabMap& map) {
    std::map<trace::HostKind, std::size_t> wins;
    std::size_t level = 0;
    for (const Cell& cell : map.cells) {
        if (cell.has_rivals) ++(cell.is_level() ? level : wins[cell.kinds.front()]);
    }
    if (wins.empty() && level == 0) return "One mode alone has no rival: pick another to compare it with.";
    if (wins.contains(trace::HostKind::unknown))
        return "These points were not traced, so their kinds are not known.";
    std::vector<std::pair<trace::HostKind, std::size_t>> ranked(wins.begin(), wins.end());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& it) { return it.second; });
    std::vector<std::string> parts;
    parts.reserve(ranked.size());
    for (const auto& [kind, count] : ranked)
        parts.push_back(
            fmt::format("{}{} in {}", trace::name(kind), parts.empty() ? " memory wins" : "", count));
    return fmt::format("Of {}, {}{}.", counted(map.cells.size(), "case", "cases"),
                       parts.empty() ? "no kind of memory wins any" : join_as_prose(parts),
                       level > 0 ? fmt::format("; {} level", counted(level, "is", "are")) : "");
}

Scene scene_of(const MapPicture& picture, Scene::Size room) {
    const analysis::LabMap& map = picture.map;
    constexpr double heading = 22;
    constexpr double key = 22;
    double names = 60;
    for (const auto& kernel : map.kernels) names = std::clamp(text_width(kernel) + 12, names, 220.0);
    const auto columns = static_cast<double>(std::max<std::size_t>(map.sizes.size(), 1));
    const auto rows = static_cast<double>(std::max<std::size_t>(map.kernels.size(), 1));
    const double width = std::clamp((room.width - names) / columns, 72.0, 150.0);
    const double height = std::clamp((room.height - heading - key) / rows, 35.0, 64.0);
    Scene scene{{std::max(names + width * columns, 700.0), heading + height * rows + key},
                picture.title + ". " + headline_of(map)};
    const auto rect_at = [&](std::size_t row, std::size_t column) {
        return Scene::Rect{names + width * static_cast<double>(column) + 1.5,
                           heading + height * static_cast<double>(row) + 1.5, width - 3, height - 3};
    };
    for (std::size_t column = 0; column < map.sizes.size(); ++column)
        scene.write(
            {{rect_at(0, column).centre().x, heading / 2}, format_bytes(map.sizes[column]), width - 4});
    for (std::size_t row = 0; row < map.kernels.size(); ++row)
        scene.write(
            {{names - 8, rect_at(row, 0).centre().y}, map.kernels[row], names - 10, Scene::Anchor::end});
    for (const Cell& cell : map.cells) {
        draw_cell(scene, cell, rect_at(cell.row, cell.column));
        scene.targets.push_back(
            {rect_at(cell.row, cell.column), cell.verdict.kernel + ". " + cell.verdict.headline});
    }
    scene.write({{names, scene.size.height - 9},
                 "The fastest in one pass, pinning left out, and its speed over pageable's or the slowest's. "
                 "Grey: level.",
                 scene.size.width - names,
                 Scene::Anchor::start,
                 Scene::small_type,
                 false,
                 quiet_ink});
    return scene;
}

}  // namespace pinscope::report
