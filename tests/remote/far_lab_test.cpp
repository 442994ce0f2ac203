#include "tests/remote/remote_fixture.hpp"

namespace pinscope::test {
namespace {

class FarLab : public RemoteFixture {
protected:
    /// Returns when the first points have come, and the measuring child has stalled.
    void start_stalling() {
        serve("stall-on-large");
        Command asked = command({"lab", "-k", "upload", "-m", "pinned", "-s", "4K,64M", "-o", file});
        asked.environment["PINSCOPE_SSH_TIMEOUT"] = "3s";
        running.emplace(asked).wait_for("[1/2]");
        ASSERT_THAT(far_processes(), Contains("pinscope-measur"));
    }

    void expect_first_point_kept(int status) {
        const Finished result = running->finish();
        EXPECT_EQ(result.status, status) << result.err;
        EXPECT_EQ(report()["lab"].size(), 1U);
        EXPECT_EQ(report()["source"]["complete"], false);
        expect_nothing_left();
    }

    std::optional<Running> running;
};

TEST_F(FarLab, GivesItsPointsWithWhatWasObserved) {
    const Finished result =
        run({"lab", "-k", "upload", "-m", "pageable,pinned", "-s", "64K", "--format", "json"});
    ASSERT_EQ(result.status, 0) << result.err;
    const Json rows = result.json()["lab"];
    ASSERT_EQ(rows.size(), 2U);
    for (const Json& row : rows) EXPECT_EQ(row["observed"], row["mode"]);
}

TEST_F(FarLab, SaysThatTheFarSideHasNoGpu) {
    serve("no-device");
    const Finished result = run({"lab"});
    EXPECT_EQ(result.status, 3);
    EXPECT_THAT(result.err, HasSubstr("on gpu, "));
}

TEST_F(FarLab, CtrlCKeepsThePointsSoFar) {
    start_stalling();
    running->send(SIGINT);
    expect_first_point_kept(130);
}

TEST_F(FarLab, ALinkThatClosesLeavesNoChild) {
    start_stalling();
    server->signal_connections(SIGKILL);
    expect_first_point_kept(3);
}

TEST_F(FarLab, ALinkThatGoesSilentLeavesNoChild) {
    start_stalling();
    server->signal_connections(SIGSTOP);
    expect_first_point_kept(3);
}

TEST_F(FarLab, ALaptopThatDiesLeavesNoChild) {
    start_stalling();
    running->send(SIGKILL);
    expect_first_point_kept(128 + SIGKILL);
}

TEST_F(FarLab, AKernelsHeadersGoWithIt) {
    scratch.write("common/scale.cuh", "__device__ float scale(float x) { return x * 3; }\n");
    const std::string source = scratch.write(
        "src/k.cu",
        "#include \"../common/scale.cuh\"\n__global__ void triple(float* x) { *x = scale(*x); }\n");
    const Finished result = run({"lab", "--source", source, "--compile"});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, HasSubstr("triple: "));
    scratch.write("common/scale.cuh", "wrong\n");
    const Finished wrong = run({"lab", "--source", source, "--compile"});
    EXPECT_EQ(wrong.status, 2);
    // Both sides have one disk here, so only its path shows that the copy was read.
    EXPECT_THAT(wrong.err, testing::ContainsRegex("/pinscope-[^/]+/.*/common/scale.cuh"));
}

TEST_F(FarLab, TryReportsRoundsBoostAndThePrediction) {
    const Finished result = run({"try", "--rounds", "2", "--threads", "2", "--min-size", "2M", "--format",
                                 "json", "--", built("tests/bin/boost_subject"), "upload"});
    ASSERT_EQ(result.status, 0) << result.err;
    const Json trial = result.json();
    EXPECT_EQ(trial["rounds"].size(), 2U);
    EXPECT_EQ(trial["complete"], true);
    EXPECT_TRUE(trial["findings"].is_array());
    if (why_not_a_plain_build().empty()) {
        EXPECT_EQ(trial["boost"]["copies"], 1);
    }
    EXPECT_THAT(result.err, HasSubstr("round 2 of 2, boosted"));
}

TEST_F(FarLab, TryGivesItsInputToEveryRunAndKeepsItsRoundsIfTheLinkDrops) {
    const File input = File::open(scratch.write("input", "x\n"));
    Command asked = command({"try", "--no-predict", "--format", "json", "--", "sh", "-c",
                             "cat >> runs; [ $(wc -l < runs) -lt 3 ] || exec sleep 600"});
    asked.descriptors[STDIN_FILENO] = input.descriptor();
    running.emplace(asked).wait_for("round 2 of 5");
    await([&] { return std::ranges::count(far_processes(), "sleep") > 0; });
    server->signal_connections(SIGKILL);
    const Finished result = running->finish();
    EXPECT_EQ(result.status, 3);
    EXPECT_EQ(result.json()["rounds"].size(), 1U);
    EXPECT_EQ(result.json()["complete"], false);
    expect_nothing_left();
}

TEST_F(FarLab, ALessonOfTheUsersRunsThere) {
    scratch.write("mine/lesson.md",
                  "# Q\nlab: upload; pinned; 4K\n\n## Run\n@run\n\nIt moved {upload.size}.\n");
    const Finished result = run({"lesson", scratch / "mine", "--save-recording"});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, HasSubstr("Run just now"));
    EXPECT_TRUE(std::filesystem::exists(scratch / "mine/recorded/lab.pinscope"));
}

}  // namespace
}  // namespace pinscope::test
