#pragma once

#include "core/report/pictures/path_picture.hpp"

// The timeline under a data path: a strip for each lane, on one clock.
namespace pinscope::report {

/// 0 if there is nothing to replay.
double timeline_height(const PathPicture& picture);
void draw_timeline(Scene& scene, const PathPicture& picture, double top, std::optional<Nanos> now);

}  // namespace pinscope::report
