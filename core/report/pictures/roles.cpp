#include "core/report/pictures/roles.hpp"

#include "core/report/chart.hpp"

namespace pinscope::report {

RoleLook look_of(analysis::Role role) {
    using enum analysis::Role;
    switch (role) {
        case idle: return {"idle", "#E9DCDC", true};
        case step: return {"step", "#5B6470"};
        case warm_up: return {"warm-up", "#BFC4CB", true};
        case slow_step: return {"slow step", "#B3261E"};
        case range: return {"range", "#5F7D35"};
        case call: return {"other call", "#7A7F87"};
        case kernel: return {"kernel", kernel_colour};
        case on_gpu: return {"copy on the GPU", "#BCAEDB", true};
        case transfer: return {"transfer", "#B0457B"};
        case launch: return {"launch", "#3B7F8C"};
        case wait: return {"wait", "#E3C13F", true};
        case host: return {"host", "#8C6310"};
        case host_waiting: return {"host, waiting", "#D8BE8C", true};
        case unknown: return {"unknown", "#A9AEB5", true};
        case unknown_memory: return {"memory of unknown kind", "#4A4F57"};
        case managed: return {"managed", colour_of(trace::HostKind::managed)};
        case pinned: return {"pinned", colour_of(trace::HostKind::pinned)};
        case mapped: return {"mapped", colour_of(trace::HostKind::mapped)};
        default: return {"pageable", colour_of(trace::HostKind::pageable)};
    }
}

double width_of(const Key& key) {
    double width = 0;
    for (const auto& [role, words] : key) width += text_width(words, Scene::small_type) + 26;
    return width;
}

std::vector<Scene::Rect> draw_key(Scene& scene, const Key& entries, Scene::Point top) {
    constexpr double line = 17;
    std::vector<Scene::Rect> places;
    Scene::Point at = top;
    for (const auto& [role, words] : entries) {
        const double width = text_width(words, Scene::small_type) + 16;
        if (at.x > top.x && at.x + width > scene.size.width) at = {top.x, at.y + line};
        scene.add(Scene::Box{{at.x, at.y + 3.5, 10, 10}, Scene::Ink{look_of(role).colour}});
        scene.write(
            {{at.x + 14, at.y + line / 2}, words, width - 16, Scene::Anchor::start, Scene::small_type});
        places.push_back({at.x - 2, at.y, width + 2, line});
        at.x += width + 10;
    }
    scene.size.height = std::max(scene.size.height, at.y + line + 1);
    return places;
}

}  // namespace pinscope::report
