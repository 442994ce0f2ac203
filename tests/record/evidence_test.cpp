#include "tests/record/recorder_fixture.hpp"

namespace pinscope::test {
namespace {

using testing::Contains;
using testing::Not;

class Evidence : public RecorderFixture {
protected:
    Json recording_of(const std::string& step, Words options = {}) {
        const Finished result = record(timed(step), std::move(options));
        EXPECT_EQ(result.status, 0) << result.err;
        const Json whole = report();
        EXPECT_EQ(whole["source"]["complete"], true) << result.err;
        return whole["recording"];
    }
    [[nodiscard]] bool has_native_samples() const {
        return !contains(report()["notes"].dump(), "no-native-samples");
    }
};

TEST_F(Evidence, EventsTheDefaultStreamAndWaitsGiveTheOrderOfWork) {
    const Json ordering = recording_of("order")["ordering"];
    EXPECT_EQ(ordering["by_events"], 1);
    EXPECT_EQ(ordering["by_default_stream"], 2);
    const Json wait = row_at(ordering["waits"], timed_line("waits for a copy"));
    EXPECT_EQ(wait["for_copies"], 1) << ordering;
    EXPECT_EQ(wait["for_kernels"], 0);
    // Thousands of polls are one wait, and the answers that repeat are none.
    const auto polls = std::ranges::count_if(ordering["waits"],
                                             [](const Json& it) { return it["call"] == "cuStreamQuery"; });
    EXPECT_EQ(polls, 1);
    EXPECT_EQ(row_at(ordering["waits"], timed_line("polls"))["count"], 1);
}

TEST_F(Evidence, WaitsAfterACopyHaveTheirOwnLineThoughFewHaveAStack) {
    const Json waits = recording_of("waits")["ordering"]["waits"];
    const Json wait = row_at(waits, timed_line("waits for each"));
    // A wait that the scheduler parts from its copy may have no line.
    EXPECT_GT(wait["count"], 19'000) << waits;
    EXPECT_EQ(wait["site_inferred"], false);
    EXPECT_EQ(row_at(waits, timed_line("queues each")), nullptr);
}

TEST_F(Evidence, DeviceMemoryHasItsLinesAndACopyItsShape) {
    const Json recording = recording_of("rows");
    const Json memory = row_at(recording["device_allocations"], timed_line("allocates"));
    EXPECT_EQ(memory["count"], 3);
    EXPECT_EQ(memory["freed"], 3);
    EXPECT_EQ(memory["bytes"], 3 * 51200);
    EXPECT_EQ(memory["free_site"]["line"], timed_line("frees"));
    EXPECT_EQ(recording["sites"].at(0)["shape"], Json::parse(R"({"width_bytes": 24, "height": 100, "depth": 1,
        "source_pitch_bytes": 4096, "destination_pitch_bytes": 512})"));
}

TEST_F(Evidence, AGapHasTheLineThatRanOrSlept) {
    const Json recording = recording_of("idle");
    if (!has_native_samples()) GTEST_SKIP() << "this system gives no native samples";
    EXPECT_FALSE(row_at(recording["gaps"], timed_line("decodes")).is_null()) << recording["gaps"];
    EXPECT_FALSE(row_at(recording["gaps"], timed_line("sleeps")).is_null()) << recording["gaps"];
    const Json in_kernel = row_at(recording["gaps"], timed_line("stays in the kernel"));
    ASSERT_FALSE(in_kernel.is_null()) << recording["gaps"];
    EXPECT_GT(in_kernel["longest_ns"], 20'000'000);
    EXPECT_EQ(recording["kernels"].at(0)["sites"].at(0)["site"]["line"], timed_line("launches"));
    EXPECT_THAT(run_pinscope({"report", file}).out,
                AllOf(HasSubstr("While the GPU was idle"), HasSubstr("Recording cost")));
}

TEST_F(Evidence, TheSamplerLeavesSystemCallsSignalsDescriptorsAndAProfilerAlone) {
    SKIP_IF(why_not_a_plain_build());
    EXPECT_EQ(record(timed("wary")).out, "failures 0 strays 0 profiled 1\n");
    if (!has_native_samples()) GTEST_SKIP() << "this system gives no native samples";
    EXPECT_FALSE(row_at(report()["recording"]["gaps"], timed_line("decodes")).is_null());
}

TEST_F(Evidence, ChunksTellHowMuchOfAnUploadChanged) {
    const Json sites = recording_of("table", {"--deep"})["sites"];
    EXPECT_DOUBLE_EQ(row_at(sites, timed_line("mostly the same"))["unchanged_share"], 1023.0 / 1024);
    EXPECT_EQ(row_at(sites, timed_line("all new"))["unchanged_share"], 0);
    EXPECT_EQ(recording_of("table", {"-f"})["sites"].at(0)["unchanged_share"], nullptr);
}

TEST_F(Evidence, OneMappedLaunchAmongManyIsSeen) {
    const Json recording = recording_of("map-late");
    const Json mapped = row_at(recording["sites"], timed_line("launches"));
    EXPECT_EQ(mapped["host_kind"], "mapped");
    EXPECT_EQ(mapped["count"], 1);
    EXPECT_GT(recording["overhead"]["measured_ns"], 0);
    EXPECT_GT(recording["overhead"]["estimated_ns"], recording["overhead"]["measured_ns"]);
}

TEST_F(Evidence, TheCallersOfACopyWrapperAreKeptApartAndThoseOfAStepAreNot) {
    std::map<int, int> bytes_by_line;
    for (const Json& row : Json(recording_of("helpers")["sites"]))
        bytes_by_line[row["site"]["line"]] += row["bytes"].get<int>();
    EXPECT_EQ(bytes_by_line, (std::map<int, int>{{timed_line("first caller"), 1},
                                                 {timed_line("second caller"), 2},
                                                 {timed_line("in a step"), 6}}));
}

TEST_F(Evidence, NeitherAWrappersSecondCallerNorAShortCaptureFixesAnything) {
    const std::string before = scratch / "before.pinscope";
    recording_of("one-caller", {"--deep"});
    std::filesystem::rename(file, before);
    const auto compared = [&] { return run_pinscope({"compare", before, file, "--format", "json"}).json(); };
    const auto duplicates = [&] {
        std::vector<std::string> statuses;
        for (const Json all = compared(); const Json& finding : all["findings"]) {
            if (finding["id"] == "duplicate-transfer") statuses.push_back(finding["status"]);
        }
        return statuses;
    };
    recording_of("two-callers", {"--deep"});
    EXPECT_THAT(duplicates(), ElementsAre("remains"));
    recording_of("one-caller", {"-f", "--deep", "--capture", "profiler-api"});
    EXPECT_THAT(duplicates(), ElementsAre("unknown"));
    EXPECT_EQ(compared()["realised_ns"], nullptr);
}

TEST_F(Evidence, ALightRecordingHasEveryCopyAndCallsTheRestUnknown) {
    ASSERT_EQ(record(subject({"upload", "locked"})).status, 0);
    auto expected = counts_in(report());
    std::erase_if(expected, [](const auto& entry) {
        return !entry.first.starts_with("h2d") && !entry.first.starts_with("d2h");
    });
    ASSERT_EQ(record(subject({"upload", "locked"}), {"--light", "-f"}).status, 0);
    const Json light = report();
    std::map<std::string, std::uint64_t> counts;
    for (const Json& row : light["transfers"]) {
        counts[row["direction"].get<std::string>() + ' ' + row["host_kind"].get<std::string>()] =
            row["count"];
        EXPECT_EQ(row["duration_ns"], nullptr);
    }
    EXPECT_EQ(counts, expected);
    EXPECT_EQ(light["source"]["complete"], true);
    EXPECT_EQ(light["kernel_count"], nullptr);
    for (const char* key : {"gaps", "ordering", "kernels", "memset_count"})
        EXPECT_EQ(light["recording"].at(key), nullptr) << key;
    for (const Json& row : light["recording"]["sites"]) EXPECT_FALSE(row["site"].is_null());
    EXPECT_THAT(listed_ids(light["not_evaluated"]),
                testing::IsSupersetOf({"pinned-unused", "sync-readback", "no-overlap"}));
    EXPECT_THAT(listed_ids(light["not_evaluated"]), Not(Contains("pageable-transfer")));
    EXPECT_THAT(record(subject({"upload"}), {"--light", "--deep", "-f"}).err,
                HasSubstr("cannot also be deep"));
}

TEST_F(Evidence, ALightRecordingCallsOnlyPageableMemoryPageable) {
    environment = fake_gpu("moves-no-data");
    ASSERT_EQ(record({built("tests/bin/rare_subject"), "words"}, {"--light"}).status, 0);
    std::map<std::string, int> counts;
    for (const Json& row : Json(report()["transfers"])) counts[row["host_kind"]] = row["count"];
    EXPECT_EQ(counts, (std::map<std::string, int>{{"pageable", 4}, {"pinned", 2}, {"unknown", 512}}));
}

}  // namespace
}  // namespace pinscope::test
