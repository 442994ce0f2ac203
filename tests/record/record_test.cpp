#include <csignal>

#include "core/io/native/chunks.hpp"
#include "tests/record/recorder_fixture.hpp"

namespace pinscope::test {
namespace {

class Record : public RecorderFixture {
protected:
    static std::ptrdiff_t line_marked(const std::string& mark) {
        const std::string source = read_file(source_path("tests/record/subject.cpp"));
        return 1 + std::ranges::count(source.substr(0, source.find("// " + mark + '\n')), '\n');
    }

    [[nodiscard]] std::string unpacked_file() const {
        format::ChunkReader reader;
        reader.feed(read_file(file));
        std::string all;
        while (const auto chunk = reader.next()) all += chunk->payload;
        return all;
    }
};

TEST_F(Record, OutputAndStatusPassThroughAndASummaryFollows) {
    const Finished result = record(subject({"upload", "print", "exit-7"}));
    EXPECT_EQ(result.status, 7);
    EXPECT_EQ(result.out, "to out\n");
    EXPECT_THAT(result.err, AllOf(HasSubstr("to err"), HasSubstr("3 copies moved 192 KiB")));
    EXPECT_EQ(report()["source"]["complete"], true);
}

TEST_F(Record, CopiesLaunchesAllocationsAndFailuresHaveTheirLines) {
    record(subject({"upload", "locked"}));
    const Json recording = report()["recording"];
    std::map<std::string, Json> rows;
    for (const Json& row : recording["sites"]) rows[row["host_kind"]] = row;
    EXPECT_EQ(rows["pageable"]["site"]["line"], line_marked("pageable"));
    EXPECT_EQ(rows["pinned"]["site"]["line"], line_marked("locked"));
    EXPECT_EQ(rows["pinned"]["flavour"], "write-combined");
    EXPECT_EQ(rows["pinned"]["allocation_site"]["line"], line_marked("allocation"));
    EXPECT_EQ(rows["mapped"]["site"]["line"], line_marked("launch"));
    EXPECT_TRUE(rows["mapped"]["bytes"].is_null());
    EXPECT_EQ(recording["failed_calls"].at(0)["site"]["line"], line_marked("fails"));
    EXPECT_GT(recording["allocations"].at(0)["released_at_ns"], recording["allocations"][0]["pinned_at_ns"]);
}

TEST_F(Record, TheTracerBringsNoLibraryIntoTheProgram) {
    SKIP_IF(why_not_a_plain_build());
    const Finished needed =
        Running({.arguments = {"readelf", "-d", built("libexec/pinscope/libpinscope-inject.so")}}).finish();
    EXPECT_THAT(needed.out, AllOf(HasSubstr("libc.so"),
                                  Not(testing::ContainsRegex("libfmt|libstdc|libgcc|libcu|libzstd"))));
}

TEST_F(Record, NvtxRangesAreKept) {
    record(subject({"range"}));
    EXPECT_EQ(report()["recording"]["ranges"].at(0)["name"], "<loading>");
}

TEST_F(Record, ThirtyTwoThreadsLoseNothing) {
    record(subject({"threads"}), {"--deep"});
    EXPECT_EQ(uploads(), 32U * 200);
    EXPECT_EQ(report()["recording"]["sites"].size(), 1U);
}

TEST_F(Record, ChildrenAreFollowedIntoOneFile) {
    record(subject({"fork", "exec", "upload"}));
    EXPECT_EQ(uploads(), 9U);
    EXPECT_EQ(report()["recording"]["processes"].size(), 3U);
    EXPECT_EQ(report()["source"]["complete"], true);
}

TEST_F(Record, AChildForkedInMidRunRepeatsNothing) {
    if (!why_not_a_plain_build().empty())
        GTEST_SKIP()
            << "GCC 12's sanitizers can deadlock in their allocator when a process with threads forks";
    record(subject({"upload", "idle-fork", "upload"}));
    EXPECT_EQ(uploads(), 6U);
    EXPECT_EQ(report()["recording"]["processes"].size(), 1U);
    EXPECT_EQ(report()["source"]["complete"], true);
}

TEST_F(Record, APatternGivesEachRankAFileAndReportMergesThem) {
    const Words job{"sh", "-c", R"(RANK=0 "$0" upload & RANK=1 "$0" upload upload; wait)",
                    built("tests/bin/subject")};
    ASSERT_EQ(Running(command({"-o", "r%r.pinscope"}, job)).finish().status, 0);
    const Json merged =
        run_pinscope({"report", scratch / "r1.pinscope", scratch / "r0.pinscope", "--format", "json"}).json();
    const Json& ranks = merged["recording"]["processes"];
    ASSERT_EQ(ranks.size(), 2U);
    EXPECT_EQ(ranks[0]["rank"], 0);
    EXPECT_EQ(ranks[1]["transfers"].at(0)["count"], 6);
    EXPECT_THAT(Running(command({"-o", "%z"}, job)).finish().err, HasSubstr("%h"));
}

TEST_F(Record, ASuddenEndKeepsAllButTheLastSecondAndIsMarked) {
    for (const auto& [ending, status] :
         std::map<std::string, int>{{"kill", 137}, {"abort", 134}, {"_exit", 0}}) {
        EXPECT_EQ(record(subject({"upload", "rest", ending}), {"-f"}).status, status);
        EXPECT_EQ(uploads(), 3U) << ending;
        EXPECT_EQ(report()["source"]["complete"], false) << ending;
    }
}

TEST_F(Record, ASignalToTheRecorderReachesTheProgram) {
    Running recorder(command({"-o", file}, subject({"upload", "wait"})));
    recorder.wait_for("ready");
    recorder.send(SIGTERM);
    EXPECT_EQ(recorder.finish().status, 42);
}

TEST_F(Record, DelayAndDurationBoundIt) {
    const Finished result = record(subject({"serve", "print"}), {"--delay", "400ms", "--duration", "1s"});
    EXPECT_EQ(result.out, "to out\n");
    EXPECT_THAT(uploads(), AllOf(testing::Gt(0U), testing::Le(52U)));
    EXPECT_THAT(report()["notes"].dump(), HasSubstr("Only a part of the run"));
}

TEST_F(Record, AFullDiskGivesOneMessageAndTheProgramRunsOn) {
    Command limited = command({"-q", "-o", file}, subject({"many", "exit-7"}));
    limited.arguments.insert(limited.arguments.begin(), {"sh", "-c", R"(ulimit -f 16; exec "$@")", "sh"});
    const Finished result = Running(limited).finish();
    EXPECT_EQ(result.status, 7);
    const auto lines = split(result.err, '\n');
    EXPECT_EQ(std::ranges::count_if(lines, [](auto line) { return contains(line, "too large"); }), 1)
        << result.err;
    EXPECT_EQ(report()["source"]["complete"], false);
}

TEST_F(Record, WithNoCuptiOrBesideAProfilerTheProgramRunsOnAndNothingIsClaimed) {
    const auto expect_told = [&](const std::string& cause) {
        const Finished result = record(subject({"upload", "exit-7"}), {"-f"});
        EXPECT_EQ(result.status, 7);
        EXPECT_THAT(result.err, AllOf(HasSubstr(cause), HasSubstr("nothing is known")));
        EXPECT_EQ(run_pinscope({"check", file}).status, 2);
    };
    environment = fake_gpu("other-profiler");
    expect_told("Another profiler");
    environment["PINSCOPE_CUPTI"] = scratch / "libcupti.so";
    expect_told("CUPTI was not found");
}

TEST_F(Record, LostRecordsAreShownFirst) {
    environment = fake_gpu("drops");
    record(subject({"upload"}));
    EXPECT_EQ(report()["source"]["lost_records"], 7);
    const std::string text = run_pinscope({"report", file}).out;
    EXPECT_LT(text.find("7 records were lost"), text.find("3 copies"));
}

TEST_F(Record, AProgramThatNeverUsedCudaIsToldSo) {
    EXPECT_THAT(record({"true"}).err, HasSubstr("never used CUDA"));
}

TEST_F(Record, AProgramThatEndsAtOnceStillTookTime) {
    // It races with the recorder's first look.
    for (int round = 0; round < 5; ++round) {
        ASSERT_EQ(record({"true"}, {"-qf"}).status, 0);
        EXPECT_GT(report()["recording"]["wall_ns"], 0);
    }
}

TEST_F(Record, AMissingProgramIsNamedAndLeavesNoFile) {
    const Finished result = record({"no-such-program"});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("no-such-program"));
    EXPECT_FALSE(std::filesystem::exists(file));
}

TEST_F(Record, AnEarlierRecordingIsNeverSilentlyReplaced) {
    record(subject({"upload"}));
    const Finished refused = record(subject({"print"}));
    EXPECT_EQ(refused.status, 2);
    EXPECT_EQ(refused.out, "");
    EXPECT_EQ(uploads(), 3U);
    for (int run = 0; run < 2; ++run) Running(command({}, subject({"upload"}))).finish();
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.folder()), {}), 3);
}

TEST_F(Record, NeitherEnvironmentNorContentsAreStoredAndPrivateDropsPaths) {
    environment["TOKEN"] = "value-of-a-variable";
    record(subject({"upload", "in-flight"}), {"--deep", "--private"});
    EXPECT_THAT(unpacked_file(), AllOf(HasSubstr("subject.cpp"), Not(HasSubstr("value-of-a-variable")),
                                       Not(HasSubstr("xxxxxxxx")), Not(HasSubstr(PINSCOPE_SOURCE_DIR))));
}

TEST_F(Record, TheFirstRecordingCalibratesAndTheNextReusesIt) {
    environment["XDG_CACHE_HOME"] = scratch / "cache";
    const auto record_calibrated = [&] {
        return run_pinscope({"record", "-fo", file, "--", built("tests/bin/subject"), "upload"}, environment)
            .err;
    };
    EXPECT_THAT(record_calibrated(), HasSubstr("measuring this machine once"));
    EXPECT_THAT(record_calibrated(), Not(HasSubstr("measuring this machine once")));
    EXPECT_EQ(report()["recording"]["calibrated"], true);
}

}  // namespace
}  // namespace pinscope::test
