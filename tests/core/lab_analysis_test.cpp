#include "core/analysis/lab_analysis.hpp"

#include "core/analysis/analysis.hpp"
#include "core/report/report.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/lab_samples.hpp"

namespace pinscope::test {
namespace {

using lab::Mode;
using trace::HostKind;

analysis::Verdict verdict_of(std::vector<lab::Point> points) {
    return analysis::analyse(lab::Run{.points = std::move(points)}).verdicts.at(0);
}

TEST(Verdict, NamesTheWinnerTheCrossoverAndThePayback) {
    const auto verdict = verdict_of(
        {untraced_point(Mode::pageable, 4_KiB, 7us), untraced_point(Mode::pinned, 4_KiB, 8us),
         untraced_point(Mode::pageable, 64_MiB, 8ms), untraced_point(Mode::pinned, 64_MiB, 1ms, 32ms)});
    EXPECT_EQ(verdict.headline, "At 64 MiB, pinned wins: 8.0x as fast as pageable.");
    EXPECT_THAT(verdict.detail(), HasSubstr("pageable up to 4 KiB, pinned from 64 MiB"));
    EXPECT_EQ(verdict.paybacks.at(0).reuses, 5U);
}

TEST(Verdict, ALeadWithinTheNoiseIsATie) {
    const auto verdict = verdict_of(
        {untraced_point(Mode::pageable, 4_KiB, 1010us), untraced_point(Mode::pinned, 4_KiB, 1ms, 1ms)});
    EXPECT_THAT(verdict.headline, HasSubstr("no mode is clearly the fastest"));
    EXPECT_THAT(verdict.detail(), HasSubstr("never pays"));
}

TEST(Verdict, ModesThatCannotBeToldApartAreCalledLevel) {
    const auto verdict =
        verdict_of({untraced_point(Mode::pageable, 64_MiB, 8ms), untraced_point(Mode::pinned, 64_MiB, 1020us),
                    untraced_point(Mode::mapped, 64_MiB, 1ms)});
    EXPECT_EQ(verdict.headline, "At 64 MiB, pinned and mapped are level: 7.8x as fast as pageable.");
}

TEST(Verdict, ALeadMustBeLargerWhereTheCpuCopiesOrTheTurnsDrift) {
    const auto mapped = untraced_point(Mode::mapped, 64_MiB, 1060us);
    auto pinned = untraced_point(Mode::pinned, 64_MiB, 1ms);
    EXPECT_TRUE(analysis::is_clearly_faster(pinned, mapped));
    EXPECT_FALSE(analysis::is_clearly_faster(untraced_point(Mode::staged, 64_MiB, 1ms), mapped));
    pinned.turns = {1ms, 1ms, 1ms, 1ms, 1100us, 1100us, 1100us, 1100us};
    EXPECT_FALSE(analysis::is_clearly_faster(pinned, mapped));
}

TEST(Verdict, ZeroCopyDoesNotWinBecauseABusyHostSlowedTheCopyEngine) {
    const auto mapped_beats = [](Bytes size, Nanos pinned) {
        return analysis::beats(untraced_point(Mode::mapped, size, 340us),
                               untraced_point(Mode::pinned, size, pinned));
    };
    EXPECT_FALSE(mapped_beats(16_MiB, 370us));
    EXPECT_TRUE(mapped_beats(16_MiB, 390us));
    EXPECT_TRUE(mapped_beats(1_MiB, 370us));
}

TEST(Verdict, SaysWhyASlightlyFasterZeroCopyHasNotWon) {
    const auto detail = [](Nanos mapped) {
        return verdict_of({untraced_point(Mode::pinned, 16_MiB, 1070us),
                           untraced_point(Mode::mapped, 16_MiB, mapped)})
            .detail();
    };
    EXPECT_THAT(detail(1ms), HasSubstr("At 16 MiB, mapped was 7% faster, which a busy host can cause"));
    EXPECT_EQ(detail(1060us), "");
}

TEST(Verdict, TheWinnerChangesWhereTheOtherModeBecomesFaster) {
    const auto verdict = verdict_of(
        {untraced_point(Mode::pinned, 1_MiB, 60us), untraced_point(Mode::mapped, 1_MiB, 40us),
         untraced_point(Mode::pinned, 4_MiB, 167us), untraced_point(Mode::mapped, 4_MiB, 151us),
         untraced_point(Mode::pinned, 16_MiB, 500us), untraced_point(Mode::mapped, 16_MiB, 600us)});
    EXPECT_EQ(verdict.detail(), "The winner changes with size: mapped up to 4 MiB, pinned from 16 MiB.");
}

TEST(LabNotes, SayWhenOtherWorkSlowedThePinnedCopies) {
    const auto notes_if = [](Nanos usual) {
        auto point = untraced_point(Mode::pinned, 64_MiB, 1ms);
        point.turns = {1ms, 1ms, usual, usual, usual};
        lab::Run run = sample_run();
        run.points = {point};
        return analysis::analyse(run).notes;
    };
    EXPECT_THAT(notes_if(1050us), Contains(HasSubstr("Other work")));
    EXPECT_THAT(notes_if(1010us), testing::Not(Contains(HasSubstr("Other work"))));
}

TEST(Verdict, AWrongResultCannotWin) {
    auto wrong = untraced_point(Mode::mapped, 1_MiB, 1us);
    wrong.wrong_result = "word 0 differs";
    EXPECT_EQ(verdict_of({wrong, untraced_point(Mode::pinned, 1_MiB, 1ms)}).winner, "pinned");
}

TEST(Observation, ComesFromTheTraceAndNotFromTheMode) {
    auto point = sample_run().points.front();
    point.asked.mode = Mode::pinned;
    const auto row = analysis::analyse(point);
    EXPECT_EQ(row.seen.overall, HostKind::pageable);
    EXPECT_EQ(row.disagreement, "the upload was asked to be pinned, but the trace shows pageable");
}

TEST(Observation, MappedNeedsALaunchThatWasGivenTheArray) {
    for (const bool given : {false, true}) {
        const events::Correlation call{5};
        events::Encoder events;
        events.add(events::BlockPinned{.block = 1, .address = input_address, .bytes = 1_MiB});
        events.add(events::Call{.correlation = call, .kind = trace::CallKind::launch});
        events.add(events::Kernel{.work = {.correlation = call, .span = {1s, 2s}}});
        if (given)
            events.add(events::HostPointer{.correlation = call, .block = 1, .address = input_address + 64});
        auto point = untraced_point(Mode::mapped, 1_MiB, 1ms);
        point.traced = upload_pass(events);
        EXPECT_EQ(analysis::analyse(point).observed_label(), given ? "mapped" : "unknown");
    }
}

TEST(LabReport, KeepsTextFromAFileAsText) {
    const auto analysed = analysis::analyse(format::Document{.runs = {sample_run("=cmd(\"x\"),\x1b[2J")}});
    EXPECT_THAT(report::as_csv(analysed), HasSubstr(R"("'=cmd(""x""),)"));
    EXPECT_THAT(report::as_text(analysed), Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace pinscope::test
