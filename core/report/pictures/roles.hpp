#pragma once

#include "core/analysis/timeline/roles.hpp"
#include "core/report/pictures/scene.hpp"

// How each role looks, in every timeline and budget.
namespace pinscope::report {

struct RoleLook {
    std::string_view name;  ///< In a key.
    std::string_view colour;
    bool is_pale = false;  ///< So its label is dark, and not white.

    [[nodiscard]] Scene::Ink label_ink() const { return {is_pale ? "#1B1D20" : "#FFFFFF"}; }
};

RoleLook look_of(analysis::Role role);

/// Swatches, each with its words.
using Key = std::vector<std::pair<analysis::Role, std::string>>;

/// In one line.
double width_of(const Key& key);
/// In as many lines as it needs, from `top`. Returns where each entry went.
std::vector<Scene::Rect> draw_key(Scene& scene, const Key& entries, Scene::Point top);

}  // namespace pinscope::report
