// Real recordings, made on an NVIDIA H100 by the GPU tests and saved in format version 1. Every release must
// open them, so add to them and never remove one.
#include "tests/support/known_programs.hpp"

namespace pinscope::test {
namespace {

class KeptRecording : public testing::TestWithParam<KnownProgram> {};

TEST_P(KeptRecording, GivesItsFindingsOnItsMarkedLines) {
    const Finished result = run_pinscope({"report", GetParam().kept_recording(), "--format", "json"});
    ASSERT_EQ(result.status, 0) << result.err;
    expect_right_report(GetParam(), result.json());
}

INSTANTIATE_TEST_SUITE_P(All, KeptRecording, testing::ValuesIn(known_programs()), test_name_of);

TEST(KeptLoaderRecording, HasTheCountsThatPyTorchsProfilerGave) {
    const Json report =
        run_pinscope({"report", recording_path("loader_training"), "--format", "json"}).json();
    EXPECT_EQ(Json(counts_in(report)), Json::parse(R"({"h2d pageable": 4, "h2d pinned": 64, "d2h pinned": 2,
                                                       "d2d none": 4, "kernels": 670, "memsets": 64})"));
}

}  // namespace
}  // namespace pinscope::test
