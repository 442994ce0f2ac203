#include "core/base/text.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "tests/support/followed_memory.hpp"
#include "tests/support/orders.hpp"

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
    Finished record(const KnownProgram& program, const std::vector<std::string>& options = {}) {
        const char* keep = std::getenv("PINSCOPE_KEEP_RECORDINGS");
        file = (keep != nullptr ? std::filesystem::absolute(keep) : scratch.folder()) /
               (program.name + ".pinscope");
        std::vector<std::string> words{built("bin/pinscope"), "record", "--private", "-qfo", file};
        if (program.deep) words.emplace_back("--deep");
        words.insert(words.end(), program.options.begin(), program.options.end());
        words.insert(words.end(), options.begin(), options.end());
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

class GpuFollowedMemory : public GpuRecord, public testing::WithParamInterface<FollowedMode> {};

TEST_P(GpuFollowedMemory, IsListedWithItsUses) {
    const Finished result = record({.name = GetParam().recording_name(),
                                    .command = {built("tests/bin/followed_memory"), GetParam().name},
                                    .deep = true});
    if (result.status == 77) GTEST_SKIP() << "the toolkit is too old for this";
    ASSERT_EQ(result.status, 0) << result.err;
    expect_followed(GetParam(), report());
}

INSTANTIATE_TEST_SUITE_P(All, GpuFollowedMemory, testing::ValuesIn(followed_modes()), test_name_of);

class GpuOrders : public GpuRecord, public testing::WithParamInterface<OrdersRun> {};

TEST_P(GpuOrders, ShowWhatWasAskedFor) {
    const OrdersRun& run = GetParam();
    const Finished result =
        record({.name = run.name, .command = {built("tests/bin/orders"), run.mode}}, run.options);
    ASSERT_EQ(result.status, 0) << result.err;
    run.expect(report());
}

INSTANTIATE_TEST_SUITE_P(All, GpuOrders, testing::ValuesIn(orders_runs()), test_name_of);

TEST_F(GpuRecord, ALightRecordingCountsEveryCallAsCuptiDoes) {
    const KnownProgram program{.name = "every_call-light", .command = {built("tests/bin/every_call")}};
    const auto plain_copies = [&] {
        std::map<std::string, std::uint64_t> bytes;
        for (const Json& row : Json(report()["recording"]["sites"])) {
            if (row["route"].is_null())
                bytes[row["site"].dump() + row["direction"].dump() + row["host_kind"].dump()] +=
                    row["bytes"].get<std::uint64_t>();
        }
        return bytes;
    };
    ASSERT_EQ(record(program).status, 0);
    const auto full = plain_copies();
    ASSERT_EQ(record(program, {"--light"}).status, 0);
    // All but those of its graph, and it says so.
    EXPECT_THAT(plain_copies(),
                AllOf(testing::IsSubsetOf(full), testing::SizeIs(testing::Ge(full.size() - 2))));
    EXPECT_THAT(listed_ids(report()["notes"]), testing::Contains("graph-copies"));
}

TEST_F(GpuRecord, AGraphOfCopiesAfterACopyNeitherFailsNorLengthensIt) {
    const KnownProgram program{.name = "graph_after_copy", .command = {built("tests/bin/graph_after_copy")}};
    for (const bool pauses : {true, false}) {
        const Finished result = pauses ? record(program, {"--capture", "profiler-api"}) : record(program);
        ASSERT_EQ(result.status, 0) << result.err;
        const auto loaded = format::load({file});
        const trace::Trace& trace = *loaded.recording->trace;
        std::map<std::string_view, int> by_call;
        for (const trace::Copy& copy : trace.copies) {
            ++by_call[copy.call ? trace.text(trace.calls[copy.call].name) : "no call"];
            // The program idles for twice as long before each graph.
            EXPECT_LT(copy.span.duration(), std::chrono::milliseconds(10));
        }
        EXPECT_EQ(by_call,
                  (decltype(by_call){{"cuMemcpyDtoDAsync", 12}, {"cuGraphLaunch", 4 * (pauses ? 12 : 13)}}));
        EXPECT_THAT(trace.memsets, testing::IsEmpty());
        EXPECT_EQ(report()["source"]["complete"], true);
    }
}

TEST_F(GpuRecord, AProfilerThatComesLaterMakesTheRecordingIncomplete) {
    for (const std::string how : {"disable", "buffers", "finalize"}) {
        const Finished result =
            record({.name = "later-profiler-" + how, .command = {"python3", "later_profiler.py", how}});
        EXPECT_EQ(result.status, 0) << how << result.err;
        EXPECT_THAT(result.err, HasSubstr("another profiler")) << how;
        EXPECT_EQ(counts_in(report())["h2d pageable"], 10U) << how;
        EXPECT_EQ(report()["source"]["complete"], false) << how;
    }
}

}  // namespace
}  // namespace pinscope::test
