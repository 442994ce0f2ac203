#pragma once

#include <set>

#include "tests/support/program.hpp"

// The programs in tests/programs, and what a recording of each must show. The GPU tests check fresh
// recordings with this, and the regression tests those kept in tests/recordings.
namespace pinscope::test {

struct KnownProgram {
    std::string name;                  ///< Of its recording.
    std::vector<std::string> command;  ///< Run in tests/programs.
    bool deep = false;
    std::set<std::string> expected{};
    std::set<std::string> allowed{};
    std::vector<std::string> options{};  ///< Of `record`.

    [[nodiscard]] std::string kept_recording() const;
    friend std::ostream& operator<<(std::ostream& out, const KnownProgram& it) { return out << it.name; }
};

std::string source_path(std::string_view path);
std::string recording_path(std::string_view name);

const std::vector<KnownProgram>& known_programs();
inline constexpr auto test_name_of = [](const auto& info) {
    std::string name = info.param.name;
    std::ranges::replace(name, '-', '_');
    return name;
};

/// Exactly the expected findings, each on a line marked GUILTY, and the counts that the program states.
void expect_right_report(const KnownProgram& program, const Json& report);

/// By "h2d pinned", with "kernels" and "memsets".
std::map<std::string, std::uint64_t> counts_in(const Json& report);

}  // namespace pinscope::test
