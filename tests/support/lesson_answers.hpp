#pragma once

#include <map>
#include <string>
#include <vector>

namespace pinscope::test {

/// What each bundled lesson must conclude on an H100 or an H200, live or from its recording, in either
/// language.
inline const std::map<std::string, std::vector<std::string>>& lesson_answers() {
    static const std::map<std::string, std::vector<std::string>> answers{
        {"basics",
         {"times as fast as pageable; mapped", "pageable array", "the kernel reads", "bears out guess 3"}},
        {"zero-copy", {"made 2 copies, of 128 MiB", "there was no copy", "bears out guess 2"}},
        {"when-mapped-wins", {"Sparse reads win", "Strided reads lose", "Reuse loses", "bears out guess 3"}},
        {"still-pageable", {"no copy touched it", "every copy is pinned", "bears out guess 3"}},
        {"flags", {"all 12 combinations work", R"(gave: CUDA\_ERROR\_INVALID\_VALUE)", "bears out guess 1"}},
        {"device-pointer",
         {"0 of 100 cells", "all 100 cells were right, with 0 copies", "bears out guess 2"}},
        {"early-return", {"the compiler removed the loop", "bears out guess 2"}},
        {"global-pointer",
         {"Copy the 8 B", "1 launch with host memory", "mapped_first_value: 1.5", "bears out guess 2"}},
        {"small-copies", {"It is the wait, and not the bytes. Without", "bears out guess 2"}},
        {"cost-of-pinning", {"No. Pinned afresh", "pay for themselves after", "bears out guess 2"}}};
    return answers;
}

}  // namespace pinscope::test
