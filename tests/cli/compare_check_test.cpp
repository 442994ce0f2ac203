#include "tests/support/known_programs.hpp"

namespace pinscope::test {
namespace {

std::string faulty(const std::string& id) {
    return recording_path(id + "-faulty");
}
std::string fixed(const std::string& id) {
    return recording_path(id + "-fixed");
}

Json compared(const std::string& before, const std::string& after) {
    return run_pinscope({"compare", before, after, "--format", "json"}).json();
}

TEST(Compare, AFixShowsItsPredictedAndRealisedSaving) {
    const Json change = compared(faulty("pageable-transfer"), fixed("pageable-transfer"))["findings"].at(0);
    EXPECT_EQ(change["status"], "fixed");
    EXPECT_NEAR(change["realised_ns"].get<double>() / change["predicted_ns"].get<double>(), 1, 0.25);
}

TEST(Compare, TellsNewFromRemainingAndFromUnchecked) {
    EXPECT_EQ(compared(fixed("pin-churn"), faulty("pin-churn"))["findings"].at(0)["status"], "new");
    EXPECT_EQ(compared(faulty("pin-churn"), faulty("pin-churn"))["findings"].at(0)["status"], "remains");
    // The later recording was made without --deep, so it cannot show the fault to be gone.
    EXPECT_EQ(compared(faulty("round-trip"), fixed("pin-churn"))["findings"].at(0)["status"], "unknown");
}

TEST(Compare, TakesTwoLabRunsButNotOneOfEach) {
    const Scratch scratch;
    run_pinscope({"lab", "--recorded", "-m", "pinned", "-s", "1M,4M", "-o", scratch / "a.pinscope"});
    run_pinscope({"lab", "--recorded", "-m", "pinned", "-s", "4M", "-o", scratch / "b.pinscope"});
    EXPECT_EQ(compared(scratch / "a.pinscope", scratch / "b.pinscope")["summary"],
              "Of 2 points in both runs: 0 faster, 0 slower, 2 level.");
    const Finished mixed = run_pinscope({"compare", scratch / "a.pinscope", faulty("pin-churn")});
    EXPECT_EQ(mixed.status, 2);
    EXPECT_THAT(mixed.err, HasSubstr("two of a kind"));
}

TEST(Check, FailsOnFindingsAndOnlyOnThoseChosen) {
    const Finished any = run_pinscope({"check", faulty("pin-churn")});
    EXPECT_EQ(any.status, 1);
    EXPECT_THAT(any.out, HasSubstr("pin-churn at twins.cu:"));
    EXPECT_EQ(run_pinscope({"check", fixed("pin-churn")}).status, 0);
    EXPECT_EQ(run_pinscope({"check", faulty("pin-churn"), "--fail-on", "no-overlap,pin-churn"}).status, 1);
    EXPECT_EQ(run_pinscope({"check", "--fail-on", "no-overlap", faulty("pin-churn")}).status, 0);
}

TEST(Check, WithABaselineFailsOnlyOnNewFindings) {
    EXPECT_EQ(run_pinscope({"check", faulty("pin-churn"), "--baseline", faulty("pin-churn")}).status, 0);
    EXPECT_EQ(run_pinscope({"check", faulty("pin-churn"), "--baseline", fixed("pin-churn")}).status, 1);
}

TEST(Check, NamesAnUnknownIdAndOneThatCouldNotBeEvaluated) {
    const Finished unknown = run_pinscope({"check", fixed("pin-churn"), "--fail-on", "slowness"});
    EXPECT_EQ(unknown.status, 2);
    EXPECT_THAT(unknown.err, HasSubstr("pageable-transfer"));
    EXPECT_THAT(run_pinscope({"check", fixed("pin-churn"), "--fail-on", "round-trip"}).err,
                HasSubstr("--deep"));
}

TEST(Notes, PinningThatWouldLoseIsAdvisedAgainst) {
    EXPECT_THAT(run_pinscope({"report", fixed("clean-one-upload")}).out,
                HasSubstr("Leave this memory pageable"));
}

TEST(Notes, ACopyThatOnlyWaitedNamesTheKernelsAndFailsNoCheck) {
    const Json report = run_pinscope({"report", fixed("clean-last-read"), "--format", "json"}).json();
    EXPECT_THAT(report["notes"].dump(), HasSubstr("compute"));
    EXPECT_EQ(run_pinscope({"check", fixed("clean-last-read")}).status, 0);
}

}  // namespace
}  // namespace pinscope::test
