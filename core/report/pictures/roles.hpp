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

/// Swatches with their words, in as many lines as they need from `top`. Returns where each went.
std::vector<Scene::Rect> draw_key(Scene& scene,
                                  const std::vector<std::pair<analysis::Role, std::string>>& entries,
                                  Scene::Point top);

}  // namespace pinscope::report
