#include "tests/support/followed_memory.hpp"

namespace pinscope::test {

const std::vector<FollowedMode>& followed_modes() {
    static const std::vector<FollowedMode> modes{
        {"set-in-executable", {{2, 0}, {3, 0}}},
        {"set-in-graph", {{2, 0}, {3, 0}}},
        {"any-node", {{2, 0}, {3, 0}}},
        {"update", {{2, 0}, {3, 0}}},
        {"kernel-node", {{0, 2}, {0, 3}}},
        {"memset", {{0, 0}, {0, 0}}},
        {.name = "pool", .uses = {{5, 5}}, .is_released = true},
        {.name = "mapped-by-hand", .uses = {{1, 1}}, .is_released = true},
        {.name = "reset", .uses = {{1, 0}, {1, 0}}, .is_released = true},
        {.name = "own-context", .uses = {{1, 0}, {1, 0}}, .is_released = true},
        {"batch", {{1, 0}, {1, 0}}},
        {"batch-race", {{1, 0}}, "host-buffer-race"},
        {"batch-rows", {{1, 0}}},
        {.name = "conditional", .uses = {{0, 0}}, .is_complete = false},
        {"stream-fills", {{40, 40}, {1, 0}}},
        {"kernel-writes", {{2, 2}}},
        {"both-write", {{2, 2}}, "host-buffer-race"},
        {"no-gpu-work", {{0, 0}, {0, 0}}},
        {"short-tail", {{1, 0}, {1, 0}}},
        {.name = "long-tail", .uses = {{1, 0}, {0, 0}}, .is_complete = false, .lost_records = 2}};
    return modes;
}

void expect_followed(const FollowedMode& mode, const Json& report) {
    EXPECT_EQ(report["source"]["lost_records"], mode.lost_records);
    EXPECT_EQ(report["source"]["complete"], mode.is_complete);
    if (mode.is_complete) {
        EXPECT_THAT(report["not_evaluated"].dump(), Not(HasSubstr("pinned-unused")));
    }
    std::map<int, std::pair<int, int>> by_line;
    for (const Json& block : report["recording"]["allocations"]) {
        by_line[block["site"]["line"]];
        EXPECT_EQ(!block["released_at_ns"].is_null(), mode.is_released);
        EXPECT_GT(block["used_bytes"], (7_MiB).count) << block;
    }
    for (const Json& row : report["recording"]["sites"]) {
        if (row["allocation_site"].is_null()) continue;
        auto& [uploads, launches] = by_line.at(row["allocation_site"]["line"]);
        (row["route"].is_null() ? uploads : launches) += row["count"].get<int>();
    }
    std::vector<std::pair<int, int>> uses;
    uses.reserve(by_line.size());
    for (const auto& [line, use] : by_line) uses.push_back(use);
    EXPECT_EQ(uses, mode.uses);

    // What other findings on time make of such short programs is not the point here.
    std::string found;
    for (const Json& finding : report["findings"]) {
        if (finding["saving_ns"].is_null() || finding["id"] == "duplicate-transfer")
            found += finding["id"].get<std::string>();
    }
    EXPECT_EQ(found, mode.finding) << report["findings"].dump(1);
}

}  // namespace pinscope::test
