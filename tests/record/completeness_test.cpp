#include "tests/record/recorder_fixture.hpp"

namespace pinscope::test {
namespace {

class Completeness : public RecorderFixture {
protected:
    Finished record_rare(const std::string& step, Words options = {}) const {
        return record({built("tests/bin/rare_subject"), step}, std::move(options));
    }

    /// Said under -q, kept in the file, and no pass for `check` unless that is asked for.
    void expect_incomplete(const Finished& recorded, const std::string& reason) const {
        EXPECT_THAT(recorded.err, HasSubstr(reason));
        EXPECT_EQ(report()["source"]["complete"], false);
        const Finished checked = run_pinscope({"check", file, "--fail-on", "pin-churn"});
        EXPECT_EQ(checked.status, 2);
        EXPECT_THAT(checked.err, HasSubstr(reason));
        EXPECT_THAT(checked.out, Not(HasSubstr("Passed")));
        EXPECT_EQ(run_pinscope({"check", file, "--fail-on", "pin-churn", "--allow-incomplete"}).status, 0);
    }

    [[nodiscard]] std::string findings() const { return report()["findings"].dump(); }
};

TEST_F(Completeness, LostRecords) {
    environment = fake_gpu("drops");
    expect_incomplete(record(subject({"upload"}), {"-q"}), "7 records were lost");
}

TEST_F(Completeness, ASuddenEnd) {
    expect_incomplete(record(subject({"upload", "rest", "_exit"}), {"-q"}), "did not hand over");
}

TEST_F(Completeness, OneOfTwoProcessesUntraced) {
    expect_incomplete(
        shell(R"(R -q -o run.pinscope -- sh -c '"$S" upload; FAKE_CUDA=other-profiler "$S" upload')"),
        "untraced");
    EXPECT_THAT(report()["notes"].dump(), Not(HasSubstr("a kill")));
}

TEST_F(Completeness, AProfilerThatSwitchesRecordsOff) {
    expect_incomplete(record_rare("records-off", {"-q"}), "another profiler");
    EXPECT_EQ(uploads(), 10U);
    EXPECT_EQ(report()["source"]["lost_records"], 10);
}

TEST_F(Completeness, AProfilerThatTakesTheCallbacks) {
    expect_incomplete(record_rare("unsubscribed", {"-q"}), "another profiler");
}

TEST_F(Completeness, RecordsBehindAnUnfinishedOneAreCounted) {
    environment = fake_gpu("unfinished-record");
    expect_incomplete(record(subject({"many"}), {"-q"}), "were lost");
    EXPECT_EQ(uploads() + report()["source"]["lost_records"].get<std::uint64_t>(), 100'000U);
}

TEST_F(Completeness, PrefetchesOfManagedMemory) {
    expect_incomplete(record_rare("prefetch", {"-q"}), "prefetches managed memory");
}

TEST_F(Completeness, ACuptiThatTheDriverRefusesIsNamedOrReplaced) {
    // So that the search ends at the fake, and not at a real one.
    std::filesystem::create_symlink(environment["PINSCOPE_CUPTI"], scratch / "libcupti.so.13");
    environment["LD_LIBRARY_PATH"] += ':' + scratch.folder().string();
    std::filesystem::copy_file(environment["PINSCOPE_CUPTI"], scratch / "refused.so");
    environment["PINSCOPE_CUPTI"] = scratch / "refused.so";
    EXPECT_THAT(record(subject({"upload"})).err, HasSubstr("does not work here"));
    EXPECT_EQ(uploads(), 3U);
    EXPECT_EQ(report()["source"]["complete"], true);

    environment["FAKE_CUDA"] = "refuses-cupti";
    const Finished none = record(subject({"upload"}), {"-f"});
    expect_incomplete(none, "cuptiEnableCallback failed");
    EXPECT_THAT(none.err, Not(HasSubstr("never used CUDA")));
}

TEST_F(Completeness, TheFirstCupti13IsNeverToldToStopKernelRecords) {
    environment = fake_gpu("first-13");
    EXPECT_EQ(record(subject({"serve"}), {"--duration", "500ms"}).status, 0);
    EXPECT_GT(uploads(), 0U);
}

TEST_F(Completeness, APassNamesTheRankThatFailed) {
    for (const std::string script :
         {R"(RANK=0 R -o r0.pinscope -- "$S" upload; RANK=1 R -o r1.pinscope -- "$S" upload exit-7)",
          R"(R -fo 'r%r.pinscope' -- sh -c 'RANK=0 "$S" upload; RANK=1 "$S" upload exit-7')"}) {
        shell(script);
        for (const std::string verb : {"report", "check --fail-on pin-churn"}) {
            const Finished result = shell("\"$P\" " + verb + " r?.pinscope");
            EXPECT_EQ(result.status, 0);
            EXPECT_THAT(result.out,
                        testing::ContainsRegex(R"(failed: rank 1 \(pid [0-9]+\) exited with status 7)"));
        }
    }
}

using Following = Completeness;

TEST_F(Following, AResetFreesItsBlocksAndDeepDoesNotReadThem) {
    environment = fake_gpu("moves-no-data");
    EXPECT_EQ(record_rare("reset", {"--deep"}).status, 0);
    const Json recording = report()["recording"];
    EXPECT_FALSE(recording["allocations"].at(0)["released_at_ns"].is_null());
    for (const Json& row : recording["sites"])
        EXPECT_EQ(row["allocation_site"].is_null(), row["direction"] == "d2h");
    EXPECT_EQ(findings(), "[]");
}

TEST_F(Following, MemoryThatTheCpuMayNotTouchIsNotRead) {
    environment = fake_gpu("moves-no-data");
    EXPECT_EQ(record_rare("managed", {"--deep"}).status, 0);
    EXPECT_THAT(report()["notes"].dump(), HasSubstr("managed memory"));
    EXPECT_EQ(record_rare("unmapped", {"--deep", "-f"}).status, 0);
    EXPECT_THAT(report()["notes"].dump(), HasSubstr("did not look"));
}

TEST_F(Following, ACopyCallThatIsNotKnownMakesUnusedUnknown) {
    EXPECT_THAT(record_rare("unknown-copy", {"-q"}).err, HasSubstr("cuMemcpyOfTomorrowAsync"));
    EXPECT_EQ(findings(), "[]");
    EXPECT_THAT(report()["not_evaluated"].dump(), HasSubstr("pinned-unused"));
    EXPECT_EQ(report()["source"]["complete"], true);
}

TEST_F(Following, AGraphOfCopiesIsKeptApartFromTheCopyBeforeItByAFillThatIsNotShown) {
    for (const Words& options : {Words{"-f"}, Words{"-f", "--capture", "profiler-api"}}) {
        const Finished result = record_rare("graph-of-copies", options);
        EXPECT_EQ(result.status, 0) << result.err;
        EXPECT_EQ(result.out, "2\n");
        EXPECT_EQ(counts_in(report())["d2d none"], 3U);
        EXPECT_EQ(counts_in(report())["memsets"], 0U);
        EXPECT_EQ(report()["source"]["complete"], true);
    }
}

TEST_F(Following, NoFillIsMadeWhereCuptiNeedsNone) {
    EXPECT_EQ(record_rare("graph-of-kernels").out, "0\n");
    EXPECT_EQ(record_rare("graph-of-copies", {"-f", "--light"}).out, "0\n");
    environment = fake_gpu("mended-13");
    EXPECT_EQ(record_rare("graph-of-copies", {"-f"}).out, "0\n");
}

TEST_F(Following, ACopyWithAttributesHasItsBuffer) {
    record_rare("attributes");
    if (contains(report()["notes"].dump(), "cannot read"))
        GTEST_SKIP() << "this build's toolkit is older than 12.8";
    EXPECT_EQ(report()["recording"]["allocations"].at(0)["used_bytes"], 1 << 20);
}

TEST_F(Following, AKernelGivenTheGpusOwnAddressUsesTheBlock) {
    environment = fake_gpu("own-addresses");
    record_rare("own-address");
    EXPECT_EQ(counts_in(report())["unknown mapped"], 1U);
    EXPECT_EQ(findings(), "[]");
}

TEST_F(Following, TheGpuThatWasUsedIsTheOneCalibrated) {
    environment["XDG_CACHE_HOME"] = scratch / "cache";
    environment["CUDA_VISIBLE_DEVICES"] = "0,1";
    shell(
        R"("$P" record -o run.pinscope -- env CUDA_VISIBLE_DEVICES=5,3 FAKE_CUDA=on-second-gpu "$S" upload)");
    EXPECT_THAT(report()["recording"]["savings_basis"], HasSubstr("Fake GPU 3"));
}

}  // namespace
}  // namespace pinscope::test
