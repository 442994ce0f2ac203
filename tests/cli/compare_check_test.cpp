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

TEST(Compare, SaysWhenOnlyOneRunWasBoosted) {
    const std::string plain = source_path("resources/lessons/boost/recorded/wrong.pinscope");
    const std::string boosted = source_path("resources/lessons/boost/recorded/right.pinscope");
    EXPECT_THAT(run_pinscope({"compare", plain, boosted}).out, HasSubstr("Only the later run was boosted"));
    EXPECT_THAT(run_pinscope({"compare", boosted, boosted}).out, Not(HasSubstr("run was boosted")));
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

TEST(Compare, NamesTheFileThatCannotBeReadOnEitherSide) {
    const Scratch scratch;
    const std::string good = faulty("pin-churn");
    const std::string bad = scratch / "missing.pinscope";
    for (const Finished& run : {run_pinscope({"compare", bad, good}), run_pinscope({"compare", good, bad}),
                                run_pinscope({"check", good, "--baseline", bad}),
                                run_pinscope({"check", bad, "--baseline", good})}) {
        EXPECT_EQ(run.status, 2);
        EXPECT_THAT(run.err, HasSubstr(bad));
        EXPECT_EQ(run.out, "");
    }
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

// c15's recording is of version 1, which has no shapes of copies.
TEST(Check, CallsNothingNewThatTheBaselineIsTooOldToShow) {
    const std::string old = recording_path("c15_cuda_sample_upload");
    const Finished passed = run_pinscope({"check", faulty("narrow-rows"), "--baseline", old});
    EXPECT_EQ(passed.status, 0);
    EXPECT_THAT(passed.err, AllOf(HasSubstr("Not counted as new: narrow-rows"), HasSubstr("too old")));
    EXPECT_THAT(compared(old, faulty("narrow-rows"))["summary"],
                AllOf(HasSubstr("0 new"), HasSubstr("could not show")));
    EXPECT_EQ(run_pinscope({"check", faulty("narrow-rows"), "--baseline", fixed("narrow-rows")}).status, 1);
    // That file can show this one.
    EXPECT_EQ(run_pinscope({"check", faulty("write-combined-read"), "--baseline", old}).status, 1);
}

TEST(Check, SaysWhenTheBaselineLackedTheOptionForANewFinding) {
    const Finished failed =
        run_pinscope({"check", faulty("mostly-unchanged"), "--baseline", fixed("narrow-rows")});
    EXPECT_EQ(failed.status, 1);
    EXPECT_THAT(failed.err, AllOf(HasSubstr("Counted as new: mostly-unchanged"), HasSubstr("--deep")));
}

TEST(Stacks, ArePrintedWhenAskedForWithTheUsersLineMarked) {
    const std::string file = recording_path("ordinary/frames");
    for (const char* command : {"report", "check"}) {
        EXPECT_THAT(run_pinscope({command, file, "--stacks"}).out,
                    AllOf(HasSubstr("  frames.cu:20 in copy<float>"), HasSubstr("> frames.cu:39 in run"),
                          HasSubstr("> frames.cu:43 in run")));
        EXPECT_THAT(run_pinscope({command, file}).out, Not(HasSubstr("in copy<float>")));
    }
}

TEST(Facts, GiveAFindingsNumbersWithTheirUnits) {
    const Json facts =
        run_pinscope({"report", faulty("narrow-rows"), "--format", "json"}).json()["findings"].at(0)["facts"];
    EXPECT_EQ(facts["rows-crawl"]["copies"], Json::parse(R"({"uploads": 0, "downloads": 40})"));
    EXPECT_EQ(facts["rows-crawl"]["width_bytes"], 8);
    EXPECT_EQ(facts["rows-against-flat"]["rows"], 1 << 20);
    EXPECT_DOUBLE_EQ(facts["rows-crawl"]["rate_gb_per_s"].get<double>(),
                     facts["rows-against-flat"]["bytes"].get<double>() /
                         facts["rows-against-flat"]["time_ns"].get<double>());
}

TEST(Check, NamesAnUnknownIdAndOneThatCouldNotBeEvaluated) {
    const Finished unknown = run_pinscope({"check", fixed("pin-churn"), "--fail-on", "slowness"});
    EXPECT_EQ(unknown.status, 2);
    EXPECT_THAT(unknown.err, HasSubstr("pageable-transfer"));
    const Finished unchecked = run_pinscope({"check", fixed("pin-churn"), "--fail-on", "round-trip"});
    EXPECT_EQ(unchecked.status, 2);
    EXPECT_THAT(unchecked.err, HasSubstr("--deep"));
    EXPECT_EQ(run_pinscope({"check", fixed("pin-churn"), "--fail-on", "round-trip,pin-churn"}).status, 2);
    EXPECT_EQ(run_pinscope({"check", faulty("pin-churn"), "--fail-on", "round-trip,pin-churn"}).status, 1);
    const Finished allowed = run_pinscope(
        {"check", fixed("pin-churn"), "--fail-on", "round-trip,pin-churn", "--allow-incomplete"});
    EXPECT_EQ(allowed.status, 0);
    EXPECT_THAT(allowed.out, HasSubstr("1 of 2 checks ran"));
}

TEST(Check, APassSaysHowManyChecksRan) {
    EXPECT_THAT(run_pinscope({"check", fixed("pin-churn")}).out,
                AllOf(HasSubstr("14 of 23 checks ran"), HasSubstr("round-trip")));
}

TEST(Check, NoCutOfAFaultyRecordingPasses) {
    const Scratch scratch;
    const std::string whole = read_file(faulty("pinned-unused"));
    for (const std::size_t size : {whole.size() - 1, whole.size() / 2, std::size_t{2000}}) {
        const Finished result = run_pinscope({"check", scratch.write("cut", whole.substr(0, size))});
        EXPECT_NE(result.status, 0) << size;
        EXPECT_THAT(result.err, HasSubstr("cut off"));
    }
}

TEST(Check, ARunThatNeverReachedTheGpuPassesNothingAndFixesNothing) {
    SKIP_IF(why_no_measuring());
    const Scratch scratch;
    const std::string crashed = scratch / "crashed.pinscope";
    EXPECT_THAT(run_pinscope({"record", "-o", crashed, "--", "sh", "-c", "exit 7"}).err,
                HasSubstr("sh -c 'exit 7'"));
    EXPECT_EQ(run_pinscope({"check", crashed}).status, 2);
    EXPECT_EQ(compared(faulty("pin-churn"), crashed)["findings"].at(0)["status"], "unknown");
}

TEST(Compare, WarnsOfRunsThatAreNotAlike) {
    EXPECT_THAT(compared(faulty("pin-churn"), fixed("pin-churn"))["warnings"], IsEmpty());
    EXPECT_THAT(compared(faulty("pin-churn"), recording_path("generate"))["warnings"].dump(),
                AllOf(HasSubstr("different programs"), HasSubstr("different GPUs")));
    const Scratch scratch;
    const std::string whole = read_file(fixed("pin-churn"));
    const Json cut =
        compared(faulty("pin-churn"), scratch.write("cut.pinscope", whole.substr(0, whole.size() - 1)));
    EXPECT_EQ(cut["findings"].at(0)["status"], "unknown");
    EXPECT_TRUE(cut["realised_ns"].is_null());
}

TEST(Report, CountsAFileOnceAndSaysWhenItMerges) {
    const std::string one = faulty("pin-churn");
    EXPECT_EQ(run_pinscope({"report", one, one}).out, run_pinscope({"report", one}).out);
    EXPECT_THAT(run_pinscope({"report", one, fixed("pin-churn")}).out,
                testing::ContainsRegex("of[ \n]+2[ \n]+files"));
}

TEST(Report, ReplacesNoSourceCodeAndPosesAsNoPicture) {
    const Scratch scratch;
    const std::string program = scratch.write("train.py", "import torch\n");
    EXPECT_EQ(run_pinscope({"report", faulty("pin-churn"), "-o", program}).status, 2);
    EXPECT_EQ(read_file(program), "import torch\n");
    EXPECT_EQ(run_pinscope({"report", faulty("pin-churn"), "-o", scratch / "plot.png"}).status, 2);
    run_pinscope({"report", faulty("pin-churn"), "-o", scratch / "page.htm"});
    EXPECT_THAT(read_file(scratch / "page.htm"), HasSubstr("<html"));
}

TEST(Notes, PinningThatWouldLoseIsAdvisedAgainst) {
    EXPECT_THAT(run_pinscope({"report", fixed("clean-one-upload")}).out,
                HasSubstr("Leave this memory pageable"));
}

TEST(Notes, KernelsAreNotBlamedForAWaitThatTheyHardlyFilled) {
    const Scratch scratch;
    const std::string trace = scratch.write("trace.json", R"json([
{"ph":"X","cat":"gpu_memcpy","name":"Memcpy HtoD (Pinned -> Device)","ts":100,"dur":90000,"args":{"stream":7,"correlation":1,"bytes":4000000000}},
{"ph":"X","cat":"kernel","name":"sum","ts":90100,"dur":1000,"args":{"stream":7,"correlation":2}},
{"ph":"X","cat":"cuda_runtime","name":"cudaMemcpy","ts":200,"dur":91000,"args":{"correlation":3}},
{"ph":"X","cat":"gpu_memcpy","name":"Memcpy DtoH (Device -> Pinned)","ts":91110,"dur":2,"args":{"stream":7,"correlation":3,"bytes":4}}])json");
    EXPECT_THAT(run_pinscope({"report", trace, "--format", "json"}).json()["notes"].dump(),
                HasSubstr("kernels ran for only 1.00 ms of that, above all sum"));
}

TEST(Notes, ACopyThatOnlyWaitedNamesTheKernelsAndFailsNoCheck) {
    const Json report = run_pinscope({"report", fixed("clean-last-read"), "--format", "json"}).json();
    EXPECT_THAT(report["notes"].dump(), HasSubstr("compute"));
    EXPECT_EQ(run_pinscope({"check", fixed("clean-last-read")}).status, 0);
}

TEST(Check, NamesFindingsThatWereNotChosenAndStrictlyLetsNoneHideAChosenOne) {
    const std::string deep = source_path("tests/recordings/c14_numba_cooling_steps.pinscope");
    const Finished lenient = run_pinscope({"check", deep, "--fail-on", "pageable-transfer"});
    EXPECT_EQ(lenient.status, 0);
    EXPECT_THAT(lenient.out, HasSubstr("Found, and not chosen: round-trip."));
    const Finished strict = run_pinscope({"check", deep, "--fail-on", "pageable-transfer", "--strict"});
    EXPECT_EQ(strict.status, 1);
    EXPECT_THAT(strict.out, HasSubstr("pageable-transfer at "));
    EXPECT_EQ(run_pinscope({"check", deep, "--fail-on", "pin-churn", "--strict"}).status, 0);
}

}  // namespace
}  // namespace pinscope::test
