#include "core/base/text.hpp"
#include "tests/support/marks.hpp"

namespace pinscope::test {
namespace {

using testing::ContainsRegex;

class GpuBoost : public testing::Test {
protected:
    using Words = std::vector<std::string>;

    void SetUp() override { SKIP_IF(why_no_gpu()); }

    static Command in_programs(Words first, const Words& program) {
        first.insert(first.end(), program.begin(), program.end());
        return {.arguments = first,
                .environment = {{"XLA_PYTHON_CLIENT_PREALLOCATE", "false"}},
                .folder = source_path("tests/programs")};
    }

    /// Runs it plain and boosted, and gives the boosted run. With a number of threads, boost takes the same
    /// copies on a busy machine.
    static Finished expect_the_same(const Words& program,
                                    Words options = {"--min-size", "1M", "--threads", "4"}) {
        options.insert(options.begin(), {built("bin/pinscope"), "boost"});
        options.emplace_back("--");
        Running running(in_programs({}, program));
        Finished boosted = Running(in_programs(options, program)).finish();
        const Finished plain = running.finish();
        if (contains(plain.err, "ModuleNotFoundError")) return boosted;
        EXPECT_THAT(plain.out, Not(IsEmpty())) << plain.err;
        EXPECT_EQ(boosted.out, plain.out);
        EXPECT_EQ(boosted.status, plain.status) << boosted.err;
        std::cout << boosted.err;
        return boosted;
    }
};

TEST_F(GpuBoost, RandomProgramsGiveTheSameBytes) {
    int seed = 0;
    for (const char* program : {"random_copies", "random_copies_per_thread"}) {
        for (const Words& options :
             {Words{"--min-size", "1"}, Words{"--min-size", "1M", "--max-locked", "8M", "--threads", "2"}}) {
            Words words{built("tests/bin/") + program};
            for (int count = 0; count < 8; ++count) words.push_back(std::to_string(++seed));
            const Finished boosted = expect_the_same(words, options);
            EXPECT_EQ(boosted.status, 0) << boosted.err;
            EXPECT_THAT(boosted.err,
                        AllOf(ContainsRegex("took over [0-9]{3} copies"),
                              HasSubstr("of partly registered memory"), Not(HasSubstr("failed"))));
        }
    }
}

TEST_F(GpuBoost, AwkwardProgramsSeeWhatTheDriverGives) {
    for (const auto& [name, line] : std::map<std::string, std::string>{
             {"bad_calls", "took over 3 copies.* 5 that it could not prove safe"},
             {"mapped_by_hand", "took over 3 copies.* 1 that it could not prove safe"},
             {"barriers", "took over 6 copies"},
             {"symbol", "took over 2 copies"},
             {"capture", "took over 3 copies.* 2 during a graph's capture"},
             {"busy_gpu", "took over 1 copy"},
             {"resets", "took over 6 copies.* 4 MiB locked"},
             {"contexts", "took over 10 copies.* 8 MiB locked"},
             {"forks", "took over 4 copies"},
             {"exit", "took over [0-9]+ copies"}}) {
        SCOPED_TRACE(name);
        EXPECT_THAT(expect_the_same({built("tests/bin/awkward_copies"), name}).err, ContainsRegex(line));
    }
}

class GpuBoostUnder : public GpuBoost, public testing::WithParamInterface<const char*> {};

TEST_P(GpuBoostUnder, TakesCopiesOverAndChangesNothing) {
    const Finished boosted = expect_the_same({"python3", "framework_copies.py", GetParam()});
    SKIP_IF(contains(boosted.err, "ModuleNotFoundError") ? "a Python package is missing" : "");
    EXPECT_THAT(boosted.err, ContainsRegex("took over [2-9] copies"));
}

INSTANTIATE_TEST_SUITE_P(All, GpuBoostUnder,
                         testing::Values("torch", "cupy", "numba", "pycuda", "jax", "a_child"),
                         [](const auto& each) { return std::string(each.param); });

TEST_F(GpuBoost, ARecordingHasTheProgramsOwnCopiesAndLines) {
    const Scratch scratch;
    const std::string pinscope = built("bin/pinscope");
    const Finished result =
        Running(in_programs({pinscope, "record", "--no-calibrate", "-qo", scratch / "run.pinscope", "--",
                             pinscope, "boost", "--threads", "4", "--"},
                            {"python3", "framework_copies.py", "torch"}))
            .finish();
    SKIP_IF(contains(result.err, "ModuleNotFoundError") ? "PyTorch is missing" : "");
    ASSERT_THAT(result.err, HasSubstr("took over 4 copies"));
    const Json report = run_pinscope({"report", scratch / "run.pinscope", "--format", "json"}).json();
    EXPECT_EQ(Json(counts_in(report)),
              (Json{{"h2d pageable", 2}, {"d2h pageable", 2}, {"kernels", 2}, {"memsets", 0}}));
    EXPECT_EQ(report["source"]["complete"], true);
    EXPECT_THAT(report["recording"]["sites"][0]["site"]["file"].get<std::string>(),
                testing::EndsWith("framework_copies.py"));
}

}  // namespace
}  // namespace pinscope::test
