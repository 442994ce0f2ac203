#pragma once

#include "core/model/kinds.hpp"
#include "core/report/pictures/scene.hpp"

namespace pinscope::report {

/// A few named amounts, lying down.
struct Bars {
    struct Bar {
        std::string label;
        double amount = 0;
        std::string shown;
        std::optional<trace::HostKind> kind{};
        std::vector<double> parts{};  ///< Its shares of what the key names, if it is cut up.
        bool is_faint = false;

        [[nodiscard]] std::string_view colour() const;
    };

    std::string title;
    std::vector<Bar> bars{};
    /// The parts are, in turn: solid, in the colour of kernels, and pale.
    std::vector<std::string> key{};

    /// Of the longest bar, from 0 to 1.
    [[nodiscard]] double share_of(const Bar& bar) const;
};

/// Each bar is a target.
Scene scene_of(const Bars& bars, Scene::Size room);

}  // namespace pinscope::report
