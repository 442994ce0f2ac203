#include <fcntl.h>

#include "core/recorder/job/stand_in.hpp"
#include "tests/record/recorder_fixture.hpp"

namespace pinscope::test {
namespace {

std::vector<std::string> scenarios() {
    const std::string source = read_file(source_path("tests/record/as_under_env.py"));
    std::vector<std::string> names;
    constexpr std::string_view lead = "def scenario_";
    for (const auto line : split(source, '\n')) {
        if (line.starts_with(lead))
            names.emplace_back(line.substr(lead.size(), line.find('(') - lead.size()));
    }
    return names;
}

class AsUnderEnv : public RecorderFixture, public testing::WithParamInterface<std::string> {};

// Each scenario states what is right, and `env` must pass it too.
TEST_P(AsUnderEnv, Behaves) {
    for (Words launcher : {Words{"env"}, Words{built("bin/pinscope"), "record", "-qfo", file, "--"}}) {
        launcher.insert(launcher.begin(),
                        {"python3", source_path("tests/record/as_under_env.py"), GetParam()});
        const Finished result = Running({.arguments = launcher, .folder = scratch.folder()}).finish();
        EXPECT_EQ(result.status, 0) << launcher.at(3) << '\n' << result.err;
    }
}

INSTANTIATE_TEST_SUITE_P(All, AsUnderEnv, testing::ValuesIn(scenarios()),
                         [](const auto& it) { return it.param; });

[[noreturn]] void crash_beside_a_program() {
    Command command{.arguments = {"sh", "-c", "sleep 0.5; exit 7"}};
    record::StandIn stand_in(command);
    const ChildProcess program(command);
    // The test's own pipe must stay open until this exits.
    for (int descriptor = STDERR_FILENO + 1; descriptor < 64; ++descriptor)
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    stand_in.begin(program.pid());
    std::abort();
}

TEST(StandInDeathTest, ACrashOfTheRecorderDoesNotEndTheProgram) {
    EXPECT_EXIT(crash_beside_a_program(), testing::ExitedWithCode(7), "pinscope has crashed");
}

}  // namespace
}  // namespace pinscope::test
