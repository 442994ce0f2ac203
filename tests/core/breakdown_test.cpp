#include "core/analysis/breakdown.hpp"

#include "core/io/native/pinscope_file.hpp"
#include "core/report/buffer_words.hpp"
#include "core/report/recording_tables.hpp"
#include "tests/support/known_programs.hpp"
#include "tests/support/simulated.hpp"

namespace pinscope::test {
namespace {

analysis::RecordingAnalysis kept_analysis(const std::string& path) {
    return analysis::analyse(format::load({path})).recording.value();
}

TEST(Breakdown, TheStepsAddUpToTheSteadyStateAndCountEachCopyOnce) {
    for (const char* name : {"ordinary/ckpt", "ordinary/lit_train", "no-overlap-fixed"}) {
        const auto recording = kept_analysis(recording_path(name));
        analysis::TimeParts parts;
        std::uint64_t copies = 0;
        for (const analysis::Step& step : recording.steps->steady()) {
            const auto part = analysis::break_down(recording, step.span);
            for (const auto each : analysis::all_parts) parts[each] += part.parts.value()[each];
            for (const auto& row : part.sites) copies += row.count;
        }
        for (const auto each : analysis::all_parts)
            EXPECT_EQ(parts[each], recording.budget->parts[each]) << name;
        for (const auto& row : analysis::break_down(recording, recording.steps->steady_span()).sites)
            copies -= row.count;
        EXPECT_EQ(copies, 0U) << name;
    }
}

TEST(Breakdown, StartUpHasNoBudget) {
    const auto recording = kept_analysis(recording_path("ordinary/ckpt"));
    const Nanos start = recording.subject->extent.start;
    EXPECT_FALSE(analysis::break_down(recording, trace::Span{start, start + 1s}).parts);
}

TEST(Breakdown, ALinesFiguresAgreeWithItsFinding) {
    const auto recording = kept_analysis(source_path("docs/examples/denoise-1.pinscope"));
    EXPECT_THAT(recording.headline,
                HasSubstr("held the CPU for 1.18 s, with 719 ms in a framework's own copies"));
    const auto rows = report::site_table(recording, recording.sites).rows;
    EXPECT_THAT(rows.at(0), ElementsAre("denoise.py:19", "upload", "pinned", "80", "2.47 GiB", "3.42",
                                        "727 ms", "0", "719 ms"));
    EXPECT_EQ(rows.at(1).at(5), "5.96");
}

TEST(Buffers, EveryCopyAcrossTheLinkBelongsToOne) {
    for (const char* name :
         {"ordinary/ckpt", "every_call", "c01_torch_column_batches", "narrow-rows-faulty"}) {
        const auto recording = kept_analysis(recording_path(name));
        const auto buffers = analysis::buffers_of(recording).value();
        std::vector<int> owners(recording.trace().copies.size());
        for (const auto& buffer : buffers.all) {
            for (const auto row : buffer.copies) ++owners[row];
        }
        for (std::size_t row = 0; row < owners.size(); ++row)
            ASSERT_EQ(owners[row], analysis::crosses_link(recording.trace().copies[row]) ? 1 : 0)
                << name << ' ' << row;
    }
}

TEST(Buffers, SayWhetherAnArrayIsReallyPinnedOrReallyZeroCopy) {
    for (const auto& [name, verdict] : {std::pair("pageable-transfer-faulty", "is not pinned"),
                                        {"pageable-transfer-fixed", "is really pinned"},
                                        {"copy-of-mapped-faulty", "It is not zero-copy"},
                                        {"copy-of-mapped-fixed", "is zero-copy"},
                                        {"hidden-staging-faulty", "Your array is not pinned"},
                                        {"partial-registration-faulty", "ran as pageable"},
                                        {"pinned-unused-faulty", "pinned and dropped"}}) {
        const auto recording = kept_analysis(recording_path(name));
        const auto buffers = analysis::buffers_of(recording).value();
        EXPECT_THAT(report::verdict_on(recording, buffers, buffers.all[{0}]), HasSubstr(verdict)) << name;
    }
}

TEST(Buffers, ArraysInFreedMemoryDoNotAddUpToALargerOne) {
    const auto buffers =
        analysis::buffers_of(kept_analysis(source_path("docs/examples/denoise-1.pinscope"))).value();
    for (const auto& buffer : buffers.all) EXPECT_LE(buffer.bytes, 32_MiB);
}

TEST(Buffers, AreInTheJsonReportAndUnknownWithoutAddresses) {
    const Json buffers =
        run_pinscope({"report", recording_path("p02_pycuda_pooled_scale"), "--format", "json"})
            .json()["recording"]["buffers"];
    EXPECT_EQ(buffers[0]["kind"], "pinned");
    EXPECT_EQ(buffers[0]["copies"], 0);
    EXPECT_EQ(buffers[0]["replaced_by"], buffers[1]["number"]);
    EXPECT_EQ(buffers[1]["kind"], "pageable");
    EXPECT_EQ(buffers[1]["bytes"], 64 << 20);
    EXPECT_EQ(buffers[1]["copies"], 8);
    EXPECT_EQ(buffers[1]["lines"][0]["line"], 13);
    EXPECT_FALSE(analysis::buffers_of(*Simulated("main: up 8M pageable").imported().analysed().recording));
}

}  // namespace
}  // namespace pinscope::test
