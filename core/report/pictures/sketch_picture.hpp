#pragma once

#include "core/analysis/timeline/sketch.hpp"
#include "core/report/pictures/scene.hpp"

namespace pinscope::report {

/// A step's timeline, or those of several, one above the other on one clock.
struct SketchPicture {
    struct Panel {
        std::string name;  ///< Empty if it is the only one.
        analysis::Sketch sketch;
    };

    std::string title;
    std::vector<Panel> panels{};
};

/// "step 12, 25.9 ms", or "all the work, 1.2 s".
std::string title_of(const analysis::Sketch& sketch);

Scene scene_of(const SketchPicture& picture, Scene::Size room);

}  // namespace pinscope::report
