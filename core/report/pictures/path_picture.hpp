#pragma once

#include "core/analysis/data_path.hpp"
#include "core/report/pictures/scene.hpp"

namespace pinscope::report {

/// The route of one trace, or of a few side by side on one clock.
struct PathPicture {
    struct Lane {
        std::string name;
        analysis::DataPath path;
        std::string remark{};
        std::string
            foreseen{};  ///< Of a path that was not traced: what is said at the link, in place of figures.
    };

    std::string title;
    std::vector<Lane> lanes{};

    /// That of the longest; 0 if only totals were kept, which leaves nothing to replay.
    [[nodiscard]] Nanos duration() const;
};

/// A line for each leg: "pinned array =(DMA: 64 MiB in 1.22 ms)=> GPU memory".
std::vector<std::string> path_in_words(const PathPicture& picture);

/// At least the size that it needs, and up to `room`. With a time, it shows that moment of the replay.
Scene scene_of(const PathPicture& picture, Scene::Size room, std::optional<Nanos> now = std::nullopt);

}  // namespace pinscope::report
