#include <csignal>

#include "core/base/text.hpp"
#include "tests/support/program.hpp"

namespace pinscope::test {
namespace {

TEST(RecordedLab, HoldsEveryKernelAndModeVerifiedAndLabelled) {
    const Json report = run_pinscope({"lab", "--recorded", "--kernel", "all", "--format", "json"}).json();
    EXPECT_EQ(report["lab"].size(), 11U * 9 * 9);
    for (const Json& row : report["lab"]) EXPECT_TRUE(row["verified"] && row["observed"].is_string()) << row;
    ASSERT_EQ(report["notes"].size(), 1U);
    EXPECT_THAT(report["notes"][0]["text"], AllOf(HasSubstr("NVIDIA H"), HasSubstr("not from this machine")));
}

TEST(RecordedLab, KeepsItsLabelWhenSavedAndReopened) {
    const Scratch scratch;
    const auto file = scratch / "a.pinscope";
    const auto shown = run_pinscope({"lab", "--recorded", "-s", "1M,64M", "-m", "pinned", "-o", file});
    EXPECT_THAT(shown.out, HasSubstr("not from this machine"));
    EXPECT_EQ(run_pinscope({"report", file}).out, shown.out);
    EXPECT_EQ(split(trim(run_pinscope({"report", file, "--format", "csv"}).out), '\n').size(), 5U);
}

TEST(RecordedLab, NeverReplacesMeasurementsUnasked) {
    const Scratch scratch;
    const auto file = scratch / "a.pinscope";
    ASSERT_EQ(run_pinscope({"lab", "--recorded", "-o", file}).status, 0);
    const std::string saved = read_file(file);
    EXPECT_THAT(run_pinscope({"lab", "--recorded", "-s", "4K", "-o", file}).err, HasSubstr("--force"));
    EXPECT_EQ(run_pinscope({"report", file, "-o", file}).status, 2);
    EXPECT_EQ(read_file(file), saved);
    EXPECT_EQ(run_pinscope({"lab", "--recorded", "-s", "4K", "-o", file, "--force"}).status, 0);
    EXPECT_LT(read_file(file).size(), saved.size());
}

TEST(Usage, BadInputExitsWithTwoAndNamesTheCause) {
    const std::map<std::vector<std::string>, std::string> cases{
        {{"lba"}, "doctor"},
        {{"lab", "--kernel", "saxby"}, "saxpy"},
        {{"lab", "--download-mode", "x"}, "pageable"},
        {{"lab", "--size", "huge"}, "huge"},
        {{"lab", "--recorded", "--size", "3K"}, "256 MiB"},
        {{"report", "absent.pinscope"}, "No such file"},
        {{"report", "/"}, "directory"},
        {{"report", "x", "--format", "doc"}, "json"}};
    for (const auto& [arguments, cause] : cases) {
        const auto result = run_pinscope(arguments);
        EXPECT_EQ(result.status, 2) << cause;
        EXPECT_THAT(result.err, HasSubstr(cause));
        EXPECT_EQ(result.out, "");
    }
}

TEST(NoGpu, LabAndDoctorExitWithThree) {
    const auto lab = run_pinscope({"lab"}, fake_gpu("no-device"));
    EXPECT_EQ(lab.status, 3);
    EXPECT_THAT(lab.err, HasSubstr("--recorded"));
    const auto doctor = run_pinscope({"doctor"}, fake_gpu("no-device"));
    EXPECT_EQ(doctor.status, 3);
    EXPECT_THAT(doctor.out, HasSubstr("cannot measure"));
}

class FakeLab : public testing::Test {
protected:
    void SetUp() override { SKIP_IF(why_no_measuring()); }

    Command sweep(const std::string& quirks, const std::string& sizes = "4K,1M") {
        return pinscope_command(
            {"lab", "-k", "upload", "-m", "pinned", "-s", sizes, "--format", "json", "-f", "-o", file},
            fake_gpu(quirks));
    }

    void expect_the_small_point_kept() {
        const Json report = run_pinscope({"report", file, "--format", "json"}).json();
        EXPECT_EQ(report["source"]["complete"], false);
        ASSERT_EQ(report["lab"].size(), 1U);
        EXPECT_EQ(report["lab"][0]["bytes"], 4096);
    }

    Scratch scratch;
    std::string file = scratch / "run.pinscope";
};

TEST_F(FakeLab, EveryKernelRunsInEveryMode) {
    const Json report =
        run_pinscope({"lab", "-k", "all", "-s", "20003", "--format", "json"}, fake_gpu()).json();
    EXPECT_EQ(report["lab"].size(), 99U);
    for (const Json& row : report["lab"]) EXPECT_TRUE(row["verified"]) << row;
    ASSERT_EQ(report["notes"].size(), 1U) << report["notes"];
    EXPECT_THAT(report["notes"][0]["text"], HasSubstr("PCIe bytes were not measured"));
    EXPECT_TRUE(report["lab"][0]["link_to_device_bytes"].is_null());
}

TEST_F(FakeLab, TheDownloadCanUseAnotherMode) {
    const Json row = run_pinscope({"lab", "-k", "saxpy", "-m", "pageable", "--download-mode", "mapped", "-s",
                                   "4K", "--format", "json"},
                                  fake_gpu())
                         .json()["lab"][0];
    EXPECT_EQ(row["observed"], "pageable");
    EXPECT_EQ(row["download_observed"], "mapped");
}

TEST_F(FakeLab, SaysWhenTheTraceDiffersFromWhatWasAsked) {
    const Json report = Running(sweep("all-pageable", "4K")).finish().json();
    EXPECT_EQ(report["lab"][0]["observed"], "pageable");
    EXPECT_THAT(report["notes"].dump(), HasSubstr("asked to be pinned"));
}

TEST_F(FakeLab, OneMissingByteFailsTheCheck) {
    EXPECT_EQ(Running(sweep("short-copies", "4K")).finish().json()["lab"][0]["verified"], false);
}

TEST_F(FakeLab, WhatDoesNotFitIsSkippedWithItsReason) {
    const auto result = Running(sweep("little-to-lock", "4K,8M,2G")).finish();
    EXPECT_EQ(result.status, 0);
    const Json skipped = result.json()["lab_runs"][0]["skipped"];
    ASSERT_EQ(skipped.size(), 2U);
    EXPECT_THAT(skipped[0]["why"], HasSubstr("cuMemHostAlloc"));
    EXPECT_THAT(skipped[1]["why"], HasSubstr("on the GPU"));
}

TEST_F(FakeLab, ASizeThatCannotBePinnedCostsItsBatchNoOtherPoint) {
    const Json report = Running(sweep("little-to-lock", "4M,8M")).finish().json();
    std::vector<std::string> measured;
    for (const Json& row : report["lab"]) {
        EXPECT_EQ(row["verified"], true);
        measured.push_back(row["mode"].get<std::string>() + ' ' + row["bytes"].dump());
    }
    EXPECT_THAT(measured, ElementsAre("pinned 4194304"));
    EXPECT_EQ(report["lab_runs"][0]["skipped"].size(), 1U);
}

TEST_F(FakeLab, AFaultOrACrashKeepsThePointsMeasured) {
    for (const auto& [quirk, cause] :
         {std::pair{"fault-on-large", "ILLEGAL_ADDRESS"}, {"crash-on-large", "signal 6"}}) {
        const auto result = Running(sweep(quirk)).finish();
        EXPECT_EQ(result.status, 3);
        EXPECT_THAT(result.err, HasSubstr(cause));
        expect_the_small_point_kept();
    }
}

TEST_F(FakeLab, CtrlCKeepsThePointsMeasured) {
    Running lab(sweep("stall-on-large"));
    lab.wait_for("[1/2]");
    lab.send(SIGINT);
    const auto result = lab.finish();
    EXPECT_EQ(result.status, 130);
    EXPECT_EQ(result.json()["lab"].size(), 1U);
    expect_the_small_point_kept();
}

TEST_F(FakeLab, AnotherProfilerIsNamedAndNoTraceGetsRoundIt) {
    const auto refused = Running(sweep("other-profiler")).finish();
    EXPECT_EQ(refused.status, 3);
    EXPECT_THAT(refused.err, HasSubstr("Another profiler"));
    const auto timed =
        run_pinscope({"lab", "--no-trace", "-s", "4K", "--format", "json"}, fake_gpu("other-profiler"));
    EXPECT_TRUE(timed.json()["lab"][0]["observed"].is_null());
}

TEST(Install, WorksWhereverItIsMoved) {
    const Scratch scratch;
    ASSERT_EQ(Running({.arguments = {PINSCOPE_CMAKE, "--install", built(""), "--prefix", scratch / "a"}})
                  .finish()
                  .status,
              0);
    std::filesystem::rename(scratch / "a", scratch / "b");
    const auto program = scratch / "b/bin/pinscope";
    EXPECT_THAT(Running({.arguments = {program, "lab", "--recorded"}}).finish().out, HasSubstr("NVIDIA H"));
    EXPECT_EQ(Running({.arguments = {program, "doctor"}, .environment = fake_gpu()}).finish().status,
              why_no_measuring().empty() ? 0 : 3);
}

}  // namespace
}  // namespace pinscope::test
