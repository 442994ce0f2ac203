#pragma once

#include "core/analysis/time_budget.hpp"
#include "core/report/pictures/scene.hpp"
#include "core/report/table.hpp"

namespace pinscope::report {

/// Time split into its parts, as one bar, or as several on one scale.
struct BudgetPicture {
    struct Row {
        std::string name;  ///< Empty if it is the only one.
        analysis::TimeParts parts;
    };

    std::string title;
    std::vector<Row> rows{};
    double bar_height = 34;
};

/// For the formats that have no pictures.
Table table_of(const BudgetPicture& picture);

/// Each part of each bar is a target, in the order of analysis::all_parts, and then each one's key is.
Scene scene_of(const BudgetPicture& picture, Scene::Size room);

}  // namespace pinscope::report
