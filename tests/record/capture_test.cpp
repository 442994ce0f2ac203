#include "tests/record/recorder_fixture.hpp"

namespace pinscope::test {
namespace {

using testing::Contains;
using testing::Not;

class Capture : public RecorderFixture {
protected:
    void expect_wanted_steps(const std::string& trigger) {
        ASSERT_EQ(record(timed("stretches"), {"-f", "--capture", trigger}).status, 0);
        const Json whole = report();
        const Json& recording = whole["recording"];
        EXPECT_EQ(whole["source"]["complete"], true);
        EXPECT_EQ(whole["kernel_count"], 4);
        EXPECT_EQ(whole["transfers"].at(0)["bytes"], 10 + 11 + 12 + 30);
        EXPECT_EQ(recording["stretches"].size(), 2U);
        EXPECT_EQ(recording["ranges"].at(0)["count"], 4);
        // The block from before is known, and the one that came and went between the stretches is not.
        ASSERT_EQ(recording["allocations"].size(), 1U);
        EXPECT_EQ(recording["sites"].at(0)["allocation_site"]["line"], timed_line("pins"));
        EXPECT_THAT(listed_ids(whole["not_evaluated"]), Contains("pinned-unused"));
        EXPECT_THAT(listed_ids(whole["notes"]), AllOf(Contains("partial"), Not(Contains("other-ranges"))));
    }
};

TEST_F(Capture, FollowsTheProfilerCalls) {
    expect_wanted_steps("profiler-api");
}

TEST_F(Capture, FollowsARange) {
    expect_wanted_steps("range=wanted");
}

TEST_F(Capture, DropsTheKernelRecordsThatTheFirstCupti13MustKeepOn) {
    environment = fake_gpu("first-13");
    expect_wanted_steps("profiler-api");
}

TEST_F(Capture, ThatNeverFiresSaysSoAndPassesNoCheck) {
    const Finished result = record(timed("stretches"), {"-q", "--capture", "range=want\"ed 1"});
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.err,
                AllOf(HasSubstr("never fired"), HasSubstr("'want\"ed 1'"), HasSubstr("'step', 'wanted'")));
    EXPECT_THAT(listed_ids(report()["notes"]), Contains("capture-never-fired"));
    EXPECT_THAT(run_pinscope({"report", file}).out,
                AllOf(HasSubstr("never fired"), Not(HasSubstr("never used CUDA"))));
    EXPECT_EQ(run_pinscope({"check", file}).status, 2);
    EXPECT_THAT(record(timed("stretches"), {"-qf", "--capture", "range=wanted", "--delay", "1h"}).err,
                HasSubstr("in the time that --delay"));
}

TEST_F(Capture, OfAnUnknownKindIsRefusedBeforeTheProgramRuns) {
    for (const char* trigger : {"profiler", "range", "range=", " "}) {
        const Finished result = record(subject({"print"}), {"--capture", trigger});
        EXPECT_EQ(result.status, 2) << trigger;
        EXPECT_EQ(result.out, "");
        EXPECT_THAT(result.err, HasSubstr("range="));
    }
}

// The program has no handler, so either signal would end it. The second process starts within a stretch.
TEST_F(Capture, StartsAndStopsOnSignalsThatTheProgramNeverGets) {
    environment["T"] = timed("").front();
    const Finished result = shell(R"(
        mkfifo requests
        "$P" record --no-calibrate -q --capture signal -o run.pinscope -- sh -c '"$T" serve < requests; echo 100 | "$T" serve' > out 2> err &
        exec 3> requests
        ask() { echo $1 >&3; until grep -qx "served $1" out; do sleep 0.01; done; }
        order() { kill -$1 $!; until [ $(grep -cE ': (recording|paused)' err) = $2 ]; do sleep 0.01; done; sleep 0.5; }
        ask 1; order USR1 1; ask 2; order USR2 2; ask 4; order USR1 3; ask 8
        exec 3>&-; wait $!)");
    ASSERT_EQ(result.status, 0) << read_file(scratch / "err");
    EXPECT_EQ(report()["transfers"].at(0)["bytes"], 2 + 8 + 100);
    EXPECT_EQ(report()["recording"]["stretches"].size(), 3U);
    EXPECT_THAT(read_file(scratch / "err"), HasSubstr("kill -USR1"));
}

}  // namespace
}  // namespace pinscope::test
