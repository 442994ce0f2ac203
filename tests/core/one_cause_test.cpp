#include "core/analysis/comparison.hpp"
#include "core/base/text.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "core/report/outlines.hpp"
#include "tests/support/known_programs.hpp"
#include "tests/support/simulated.hpp"

namespace pinscope::test {
namespace {

std::vector<std::string> statements_of(const analysis::Finding& finding) {
    std::vector<std::string> ids;
    ids.reserve(finding.evidence.size());
    for (const auto& statement : finding.evidence) ids.push_back(statement.id);
    return ids;
}

std::vector<analysis::Finding> findings_of_ordinary(const std::string& name) {
    return analysis::analyse(*format::load({recording_path("ordinary/" + name)}).recording).findings.found;
}

TEST(OneCause, IsOneFindingOverBothDirections) {
    const auto found = findings_of_ordinary("act_offload");
    ASSERT_EQ(found.size(), 1U);
    EXPECT_TRUE(found[0].usage.uploads && found[0].usage.downloads && found[0].usage.goes_back_up);
    EXPECT_EQ(found[0].related_sites.size(), 1U);
    EXPECT_EQ(found[0].other_stacks.size(), 1U);
    EXPECT_THAT(statements_of(found[0]), testing::Contains("lines-share-memory"));
}

TEST(OneCause, IsBlamedOnTheLoopAndNotOnTheLineThatFilledItsMemoryOnce) {
    const auto found = findings_of_ordinary("offload");
    ASSERT_EQ(found.size(), 1U);
    EXPECT_TRUE(found[0].usage.repeats_source && !found[0].usage.downloads);
    EXPECT_THAT(statements_of(found[0]), testing::Contains("also-copied-once"));
}

TEST(OneCause, TakesInTheDeviceBuffersThatItsCallAllocates) {
    for (const char* name : {"heat2011", "../p01_pycuda_fill_indices-allocations"}) {
        const auto found = findings_of_ordinary(name);
        ASSERT_EQ(found.size(), 1U);
        EXPECT_THAT(statements_of(found[0]), testing::Contains("also-allocates"));
    }
}

const std::string batch_in_two_parts =
    "main: 50*(load 1ms, up 32M pageable, up 16M pageable, kernel 2ms, sync)";

TEST(OneCause, IsALoadersBatchButNotAnyTwoUploads) {
    const auto count = [](const std::string& schedule) {
        return Simulated(schedule).analysed().recording->findings.found.size();
    };
    EXPECT_EQ(count(batch_in_two_parts), 1U);
    EXPECT_EQ(count("main: 50*(work 1ms, up 32M pageable, up 16M pageable, kernel 2ms, sync)"), 2U);
}

TEST(OneCause, ThatIsHalfMendedRemainsAndIsNotNew) {
    const auto comparison = analysis::compare(
        Simulated(batch_in_two_parts).analysed(),
        Simulated("main: 50*(load 1ms, up 32M pinned, up 16M pageable, kernel 2ms, sync)").analysed());
    const auto pageable =
        std::ranges::find(comparison.findings, "pageable-transfer", &analysis::FindingChange::id);
    ASSERT_EQ(std::ranges::count(comparison.findings, "pageable-transfer", &analysis::FindingChange::id), 1);
    EXPECT_EQ(pageable->status, analysis::FindingChange::Status::remains);
}

TEST(OneCause, ThatIsMendedUncoversNothingNew) {
    const format::Document wide = format::load({recording_path("r02_torch_clip_brightness")});
    auto trace = std::make_shared<trace::Trace>(*wide.recording->trace);
    trace->surveys.clear();
    for (trace::Copy& copy : trace->copies) copy.bytes = copy.bytes / 4;
    format::Document narrow = wide;
    narrow.recording->trace = trace;
    const auto changes = analysis::compare(analysis::analyse(wide), analysis::analyse(narrow)).findings;
    ASSERT_EQ(changes.size(), 2U);
    EXPECT_EQ(changes[1].id(), "pageable-transfer");
    EXPECT_EQ(changes[1].hidden_by, "widened-upload");
    EXPECT_TRUE(changes[1].is_beyond_baseline());
}

TEST(OneCause, IsNotTwoLibrariesWhoseTemporariesShareAnAddress) {
    const auto found = findings_of_ordinary("../checkpoint_calls");
    ASSERT_EQ(found.size(), 2U);
    for (const auto& finding : found) EXPECT_THAT(finding.related_sites, IsEmpty());
}

TEST(Notes, ThatRepeatAreGroupedUntilAllAreAskedFor) {
    std::string schedule = "main: kernel 1ms";
    for (int line = 0; line < 12; ++line) schedule += ", kernel 5ms, down 4 pinned";
    const auto analysed = Simulated(schedule).analysed();
    const auto notes_in = [&](report::Detail detail) {
        report::Outline outline;
        report::add_remarks(outline, *analysed.recording, detail);
        auto items = std::get<report::Outline::List>(outline.blocks.back()).items;
        std::erase_if(items, [](const std::string& it) {
            return !contains(it, "only looked slow") && !contains(it, "--all");
        });
        return items;
    };
    EXPECT_THAT(notes_in({}), ElementsAre(HasSubstr("and 8 more lines."), HasSubstr("11 more notes")));
    EXPECT_THAT(notes_in({.all = true}),
                AllOf(testing::SizeIs(12), testing::Each(HasSubstr("only looked slow"))));
}

}  // namespace
}  // namespace pinscope::test
