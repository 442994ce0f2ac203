#pragma once

#include "core/analysis/lab_map.hpp"
#include "core/report/pictures/scene.hpp"

namespace pinscope::report {

struct MapPicture {
    analysis::LabMap map;
    std::string title = "Which kind of memory wins";
};

/// What the map comes to, in a sentence.
std::string headline_of(const analysis::LabMap& map);

/// Kernels against sizes. Each cell is a target.
Scene scene_of(const MapPicture& picture, Scene::Size room);

}  // namespace pinscope::report
