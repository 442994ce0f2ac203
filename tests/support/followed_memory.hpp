#pragma once

#include "tests/support/known_programs.hpp"

// What a --deep recording of each mode of tests/programs/followed_memory.cu must show.
namespace pinscope::test {

struct FollowedMode {
    std::string name;
    /// For each pinned block's line in turn: the uploads from it, then the launches that were given it.
    std::vector<std::pair<int, int>> uses;
    std::string finding{};
    bool is_released = false;
    bool is_complete = true;
    int lost_records = 0;

    [[nodiscard]] std::string recording_name() const { return "followed-" + name; }
    friend std::ostream& operator<<(std::ostream& out, const FollowedMode& it) { return out << it.name; }
};

const std::vector<FollowedMode>& followed_modes();
void expect_followed(const FollowedMode& mode, const Json& report);

}  // namespace pinscope::test
