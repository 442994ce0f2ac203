// Real recordings, made on an NVIDIA H100 or H200 and saved in format version 1 or 2. Every release must
// open them, so add to them and never remove one.
#include "tests/support/followed_memory.hpp"
#include "tests/support/orders.hpp"

namespace pinscope::test {
namespace {

class KeptRecording : public testing::TestWithParam<KnownProgram> {};

TEST_P(KeptRecording, GivesItsFindingsOnItsMarkedLines) {
    const Finished result = run_pinscope({"report", GetParam().kept_recording(), "--format", "json"});
    ASSERT_EQ(result.status, 0) << result.err;
    expect_right_report(GetParam(), result.json());
}

INSTANTIATE_TEST_SUITE_P(All, KeptRecording, testing::ValuesIn(known_programs()), test_name_of);

class KeptFollowedMemory : public testing::TestWithParam<FollowedMode> {};

TEST_P(KeptFollowedMemory, IsListedWithItsUses) {
    expect_followed(
        GetParam(),
        run_pinscope({"report", recording_path(GetParam().recording_name()), "--format", "json"}).json());
}

INSTANTIATE_TEST_SUITE_P(All, KeptFollowedMemory, testing::ValuesIn(followed_modes()), test_name_of);

class KeptOrders : public testing::TestWithParam<OrdersRun> {};

TEST_P(KeptOrders, ShowWhatWasAskedFor) {
    GetParam().expect(run_pinscope({"report", recording_path(GetParam().name), "--format", "json"}).json());
}

INSTANTIATE_TEST_SUITE_P(All, KeptOrders, testing::ValuesIn(orders_runs()), test_name_of);

TEST(KeptLoaderRecording, HasTheCountsThatPyTorchsProfilerGave) {
    const Json report =
        run_pinscope({"report", recording_path("loader_training"), "--format", "json"}).json();
    EXPECT_EQ(Json(counts_in(report)), Json::parse(R"({"h2d pageable": 4, "h2d pinned": 64, "d2h pinned": 2,
                                                       "d2d none": 4, "kernels": 670, "memsets": 64})"));
}

std::vector<std::string> findings_in(const std::string& file) {
    const Json report = run_pinscope({"report", file, "--format", "json"}).json();
    std::vector<std::string> found;
    for (const Json& finding : report["findings"])
        found.push_back(finding["id"].get<std::string>() + ':' + finding["site"]["line"].dump());
    return found;
}

std::string walk_through(int step) {
    return source_path("docs/examples/denoise-" + std::to_string(step) + ".pinscope");
}

TEST(KeptExamples, NameTheirCausesAndNothingElse) {
    EXPECT_THAT(findings_in(recording_path("train")), ElementsAre("pageable-transfer:18"));
    EXPECT_THAT(findings_in(recording_path("generate")), ElementsAre("pageable-transfer:19"));
    EXPECT_THAT(findings_in(walk_through(1)), ElementsAre("hidden-staging:19", "pageable-transfer:20"));
    EXPECT_THAT(findings_in(walk_through(2)), ElementsAre("hidden-staging:21"));
    EXPECT_THAT(findings_in(walk_through(3)), ElementsAre("no-overlap:23"));
}

TEST(KeptExamples, AreNarrowedByEveryCommandThatReadsThem) {
    const Json some =
        run_pinscope({"report", walk_through(1), "--steps", "10..29", "--format", "json"}).json();
    EXPECT_EQ(counts_in(some)["d2h pageable"], 20U);
    EXPECT_EQ(some["findings"].size(), 2U);
    const Json change =
        run_pinscope({"compare", walk_through(1), walk_through(3), "--steps", "10..29", "--format", "json"})
            .json();
    EXPECT_EQ(change["steps"]["after"]["count"], 20);
    EXPECT_EQ(run_pinscope({"check", walk_through(1), "--steps", "10..29"}).status, 1);
    const Finished refused = run_pinscope({"report", walk_through(1), "--range", "loop"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("no range named 'loop'"));
}

TEST(KeptExamples, FillingABufferThatIsPinnedFirstIsStillStartUp) {
    const Json change =
        run_pinscope({"compare", walk_through(2), walk_through(3), "--format", "json"}).json();
    EXPECT_NEAR(change["realised_ns"].get<double>() / change["predicted_ns"].get<double>(), 1, 0.25);
}

}  // namespace
}  // namespace pinscope::test
