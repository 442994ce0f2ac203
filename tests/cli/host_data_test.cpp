// What the kept recordings of early reads and widened uploads must say, beyond their findings' ids and lines.
#include "tests/support/marks.hpp"

namespace pinscope::test {
namespace {

using testing::Contains;
using testing::Not;

Json kept_report(std::string_view name) {
    return run_pinscope({"report", recording_path(name), "--format", "json"}).json();
}

TEST(KeptEarlyRead, NamesTheReadingLineAndComesBeforeAnyAdviceOnTime) {
    const Json finding = kept_report("r03_torch_message_unpack")["findings"].at(0);
    EXPECT_THAT(finding["evidence"].dump(),
                AllOf(HasSubstr("r03_torch_message_unpack.py:28"), HasSubstr("had not yet ended")));
    EXPECT_THAT(run_pinscope({"report", recording_path("r03_torch_message_unpack")}).out,
                HasSubstr("First, change r03_torch_message_unpack.py:25, which can give wrong results"));
}

TEST(KeptEarlyRead, AWaitOnAFlagInHostMemoryGetsANote) {
    EXPECT_THAT(listed_ids(kept_report("clean-covering-waits-fixed")["notes"]), Contains("wait-not-seen"));
}

TEST(KeptEarlyRead, TimesAreJudgedOnlyIfTheGuardLeftThemAlone) {
    EXPECT_THAT(
        listed_ids(kept_report("clean-neighbours-fixed")["not_evaluated"]),
        AllOf(Contains("sync-readback"), Not(Contains("early-read")), Not(Contains("pinned-unused"))));
    EXPECT_THAT(listed_ids(kept_report("early-read-fixed")["not_evaluated"]), Not(Contains("sync-readback")));
}

TEST(KeptWidenedUpload, SaysWhetherACastWasSeenAndLeavesNoCopyToAnotherFinding) {
    const Json seen = kept_report("r02_torch_clip_brightness")["findings"];
    EXPECT_THAT(listed_ids(seen), ElementsAre("widened-upload"));
    EXPECT_THAT(seen.dump(),
                AllOf(HasSubstr("float32 whose values fit 8-bit integers,"), HasSubstr("cast-sampled")));
    EXPECT_THAT(kept_report("widened-doubles-faulty")["findings"].dump(),
                AllOf(HasSubstr("float64 whose values fit float32"), HasSubstr("cast-not-seen")));
}

TEST(KeptWidenedUpload, ADeepRecordingFromBeforeTheSurveyIsNotEvaluated) {
    EXPECT_THAT(listed_ids(kept_report("round-trip-faulty")["not_evaluated"]),
                AllOf(Contains("widened-upload"), Contains("early-read"), Not(Contains("round-trip"))));
}

}  // namespace
}  // namespace pinscope::test
