#include "core/base/text.hpp"
#include "tests/support/known_programs.hpp"

namespace pinscope::test {
namespace {

class GpuRecord : public testing::Test {
protected:
    void SetUp() override { SKIP_IF(why_no_gpu()); }

    static Finished run_in_programs(std::vector<std::string> words) {
        return Running({.arguments = std::move(words), .folder = source_path("tests/programs")}).finish();
    }

    static std::string why_it_cannot_run(const Finished& result) {
        return contains(result.err, "ModuleNotFoundError") ? "a Python package is missing: " + result.err
                                                           : "";
    }

    /// Into the folder that PINSCOPE_KEEP_RECORDINGS names, if it is set: that is how tests/recordings is
    /// made.
    Finished record(const KnownProgram& program) {
        const char* keep = std::getenv("PINSCOPE_KEEP_RECORDINGS");
        file = (keep != nullptr ? std::filesystem::absolute(keep) : scratch.folder()) /
               (program.name + ".pinscope");
        std::vector<std::string> words{built("bin/pinscope"), "record", "--private", "-qfo", file};
        if (program.deep) words.emplace_back("--deep");
        words.emplace_back("--");
        words.insert(words.end(), program.command.begin(), program.command.end());
        return run_in_programs(words);
    }

    [[nodiscard]] Json report() const { return run_pinscope({"report", file, "--format", "json"}).json(); }

    Scratch scratch;
    std::string file;
};

class GpuKnownProgram : public GpuRecord, public testing::WithParamInterface<KnownProgram> {};

TEST_P(GpuKnownProgram, IsRecordedAndJudgedRightly) {
    const Finished result = record(GetParam());
    SKIP_IF(why_it_cannot_run(result));
    ASSERT_EQ(result.status, 0) << result.err;
    expect_right_report(GetParam(), report());
}

INSTANTIATE_TEST_SUITE_P(All, GpuKnownProgram, testing::ValuesIn(known_programs()), test_name_of);

TEST_F(GpuRecord, CountsMatchPyTorchsProfilerOnALoopWithWorkers) {
    const Finished theirs = run_in_programs({"python3", "loader_training.py", "profiler"});
    SKIP_IF(why_it_cannot_run(theirs));
    ASSERT_EQ(record({.name = "loader_training", .command = {"python3", "loader_training.py"}}).status, 0);
    EXPECT_EQ(Json(counts_in(report())), theirs.json());
}

class GpuFixes : public GpuRecord, public testing::WithParamInterface<std::string> {};

TEST_P(GpuFixes, TheCodeThatFindingsShowRuns) {
    const Finished result =
        GetParam() == "cuda"
            ? run_in_programs({built("tests/bin/cuda_fixes")})
            : run_in_programs({"python3", source_path("resources/fixes/" + GetParam() + "_fixes.py")});
    SKIP_IF(why_it_cannot_run(result));
    EXPECT_EQ(result.status, 0) << result.err;
}

INSTANTIATE_TEST_SUITE_P(All, GpuFixes, testing::Values("cuda", "pycuda", "torch", "cupy", "numba", "jax"));

}  // namespace
}  // namespace pinscope::test
