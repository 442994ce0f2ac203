#include "core/io/native/pinscope_file.hpp"
#include "tests/record/recorder_fixture.hpp"

namespace pinscope::test {
namespace {

using LinkTotals = RecorderFixture;

TEST_F(LinkTotals, AreReadOnceAProgramMapsMuchAndAreRightWhereTheyWrap) {
    ASSERT_EQ(record(subject({"upload", "map", "rest", "rest"})).status, 0);
    const auto trace = format::load({file}).recording->trace;
    ASSERT_FALSE(trace->coarse_link.empty());
    for (const trace::LinkSample& sample : trace->coarse_link) {
        EXPECT_EQ(sample.to_device, 3072_MiB);
        EXPECT_EQ(sample.to_host, 1_MiB);
        EXPECT_EQ(sample.gpu, trace->streams[trace->copies.at(0).stream].gpu);
    }
    EXPECT_EQ(report()["source"]["complete"], true);
    EXPECT_EQ(report()["recording"]["link"], nullptr);
}

TEST_F(LinkTotals, AreLeftAloneForOtherPrograms) {
    ASSERT_EQ(record(subject({"locked", "rest"})).status, 0);
    EXPECT_THAT(format::load({file}).recording->trace->coarse_link, IsEmpty());
}

}  // namespace
}  // namespace pinscope::test
