#include "core/base/text.hpp"
#include "tests/support/lesson_answers.hpp"
#include "tests/support/program.hpp"

namespace pinscope::test {
namespace {

void expect_live_answers(const std::vector<std::string>& options) {
    for (const auto& [name, answers] : lesson_answers()) {
        std::vector<std::string> words{"lesson", name, "--live", "--format", "md"};
        words.insert(words.end(), options.begin(), options.end());
        const Finished result = run_pinscope(words);
        if (contains(result.err, "ModuleNotFoundError")) GTEST_SKIP() << result.err;
        EXPECT_EQ(result.status, 0) << name << result.err;
        EXPECT_FALSE(contains(result.out, "was asked to be")) << name;
        for (const auto& answer : answers)
            EXPECT_TRUE(contains(result.out, answer)) << name << " lacks: " << answer;
    }
}

TEST(GpuLessons, ComeToTheirAnswersInCpp) {
    SKIP_IF(why_no_gpu());
    // That is how the bundled recordings are made: they land in the build tree's share/pinscope/lessons.
    expect_live_answers(std::getenv("PINSCOPE_KEEP_RECORDINGS") != nullptr
                            ? std::vector<std::string>{"--save-recording"}
                            : std::vector<std::string>{});
}

TEST(GpuLessons, ComeToTheirAnswersInPyCuda) {
    SKIP_IF(why_no_gpu());
    expect_live_answers({"--pycuda"});
}

}  // namespace
}  // namespace pinscope::test
