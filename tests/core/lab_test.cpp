#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "core/lab/plan/batches.hpp"
#include "core/model/lab/results.hpp"
#include "kernels/shapes.hpp"
#include "tests/support/checks.hpp"

namespace pinscope::test {
namespace {

using lab::Mode;

TEST(Plan, RangesStepByFourAndKeepBothEnds) {
    EXPECT_THAT(lab::parse_sizes("4K..100K"), ElementsAre(4_KiB, 16_KiB, 64_KiB, 100_KiB));
    EXPECT_THAT(lab::parse_sizes("64M, 1M..4M:2,1M"), ElementsAre(1_MiB, 2_MiB, 4_MiB, 64_MiB));
    EXPECT_THAT(refusal([] { lab::parse_sizes("1M..4K"); }), HasSubstr("backwards"));
    EXPECT_THAT(refusal([] { lab::parse_sizes("1M.."); }), HasSubstr("both ends"));
    EXPECT_THAT(refusal([] { lab::parse_sizes("1M..4M:1"); }), HasSubstr("step"));
}

TEST(Plan, AnUnknownNameListsTheValidOnes) {
    EXPECT_THAT(refusal([] { lab::parse_modes("pined"); }),
                AllOf(HasSubstr("pined"), HasSubstr("write-combined")));
    EXPECT_THAT(refusal([] { lab::parse_kernels(","); }), HasSubstr("saxpy"));
    EXPECT_THAT(lab::parse_modes("Write_Combined,pinned,pinned"),
                ElementsAre(Mode::write_combined, Mode::pinned));
}

TEST(Footprint, RefusesToLockMoreThanHalfOfTheRam) {
    const auto reason = [](Mode mode, lab::Room room) {
        const auto need = lab::Footprint::of({.kernel = "upload", .mode = mode, .size = 1_GiB}, 32_MiB);
        return lab::why_it_does_not_fit(need, room).value_or("fits");
    };
    EXPECT_THAT(reason(Mode::pinned, {.device = 8_GiB, .host = 2000_MiB}), HasSubstr("more than half"));
    EXPECT_THAT(reason(Mode::pageable, {.device = 512_MiB, .host = 64_GiB}), HasSubstr("on the GPU"));
    EXPECT_THAT(reason(Mode::staged, {.device = 8_GiB, .host = 2000_MiB}), HasSubstr("of RAM, with"));
    EXPECT_EQ(reason(Mode::pinned, {.device = 8_GiB, .host = 8_GiB}), "fits");
}

std::vector<lab::Sampled> sampled_alone(std::vector<lab::TimedPass> passes) {
    return lab::sample_in_turns(std::array{lab::Comparison{.passes = std::move(passes)}});
}

TEST(Sampling, StopsWhenQuiet) {
    const lab::Sampled sampled = sampled_alone({[](std::size_t) { return lab::PassTime{3ms}; }}).at(0);
    EXPECT_EQ(sampled.turns, std::vector<Nanos>(16, 3ms));
    EXPECT_EQ(sampled.timing,
              (lab::Timing{.median = 3ms, .low = 3ms, .high = 3ms, .samples = 2, .settled = true}));
}

TEST(Sampling, APointsSpreadIsThatOfAllItsTurns) {
    lab::Point point{.turns = {4ms, 4ms, 5ms, 6ms, 7ms}};
    point.pass = lab::undisturbed(point.turns);
    EXPECT_EQ(point.pass.median, 4ms);
    EXPECT_DOUBLE_EQ(point.spread(), 0.4);
}

TEST(Sampling, AQuickPassWarmsUpInEachTurn) {
    std::size_t last_turn = 99;
    const auto cold_at_first = [&](std::size_t turn) {
        return lab::PassTime{std::exchange(last_turn, turn) == turn ? 300us : 900us};
    };
    EXPECT_THAT(sampled_alone({cold_at_first}).at(0).turns, testing::Each(300us));
}

TEST(Sampling, AHostThatSlowsDownHitsAllModesAlike) {
    double clock = 0;
    const auto pass_of = [&](double time) -> lab::TimedPass {
        return [&clock, time](std::size_t) {
            const double taken = time * (1 + clock / 1e9);
            clock += taken;
            return lab::PassTime{Nanos(std::llround(taken))};
        };
    };
    const auto sampled = sampled_alone({pass_of(3e6), pass_of(6e6), pass_of(3e6)});
    EXPECT_NEAR(as_double(sampled[1].timing.median) / as_double(sampled[0].timing.median), 2, 0.03);
    EXPECT_NEAR(as_double(sampled[2].timing.median) / as_double(sampled[0].timing.median), 1, 0.015);
    EXPECT_FALSE(sampled[0].timing.settled);
}

TEST(Sampling, EverySizeMeetsTheQuietEndOfABusySpell) {
    Nanos clock{};
    std::minstd_rand random(7);
    const auto size_of = [&](Nanos time, Nanos most_time) {
        const auto pass = [&, time](std::size_t) {
            const Nanos taken = clock < 1500ms ? time * static_cast<int>(110 + (random() % 50)) / 100 : time;
            clock += taken;
            return lab::PassTime{taken};
        };
        return lab::Comparison{.passes = {pass, pass}, .rule = {.most_time = most_time}};
    };
    const auto sampled = lab::sample_in_turns(std::array{size_of(3ms, 500ms), size_of(12ms, 1500ms)});
    ASSERT_EQ(sampled.size(), 4U);
    EXPECT_EQ(sampled[0].timing.median, 3ms);
    EXPECT_EQ(sampled[3].timing.median, 12ms);
    EXPECT_NEAR(as_double(std::accumulate(sampled[0].turns.begin(), sampled[0].turns.end(), 0ns)), 250e6,
                10e6);
    EXPECT_LT(clock, 2050ms);
}

TEST(Sampling, ASlowPassGetsFourTurnsThoughTimeIsUp) {
    EXPECT_EQ(sampled_alone({[](std::size_t) { return lab::PassTime{2s}; }}).at(0).turns.size(), 4U);
}

/// Each batch's sizes in MiB, with a star for one that has copies.
std::vector<std::string> batched(const lab::Plan& plan, const lab::Room& room = {.device = 64_GiB}) {
    std::vector<std::string> batches;
    std::vector<lab::Case> cases;
    for (const lab::Batch& batch : lab::batches_of(plan, room, 32_MiB)) {
        std::string& text = batches.emplace_back();
        for (const lab::Case& asked : batch.cases) {
            cases.push_back(asked);
            if (asked.mode == plan.modes.front())
                text +=
                    std::to_string(asked.size.count >> 20U) + (batch.copies_of(asked.size) > 1 ? "* " : " ");
        }
    }
    EXPECT_EQ(cases, plan.cases());
    return batches;
}

TEST(Batches, HoldOneKernelsLargeSizesTogether) {
    const lab::Plan plan{.kernels = {"upload", "download"},
                         .modes = {Mode::pageable, Mode::pinned},
                         .sizes = lab::parse_sizes("1M..1G")};
    EXPECT_THAT(batched(plan), ElementsAre("1 ", "4* 16* 64 256 ", "1024 ", "1 ", "4* 16* 64 256 ", "1024 "));
}

TEST(Batches, ShrinkToTheRoom) {
    const lab::Plan plan{
        .kernels = {"upload"}, .modes = {Mode::pinned}, .sizes = lab::parse_sizes("4M..256M")};
    EXPECT_THAT(batched(plan, {.device = 300_MiB}), ElementsAre("4* 16* 64 ", "256 "));
    EXPECT_THAT(batched(plan, {.device = 20_MiB}), ElementsAre("4* ", "16 ", "64 ", "256 "));
    // The ordinary arrays of different sizes add up.
    EXPECT_THAT(batched(plan, {.device = 8_GiB, .host = 1_GiB}), ElementsAre("4* 16* 64 ", "256 "));
}

TEST(Batches, LeaveAloneAUsersKernelAndWhatShouldStayInTheCaches) {
    lab::Plan plan{.kernels = {"upload"},
                   .modes = {Mode::pinned},
                   .sizes = lab::parse_sizes("4M..256M"),
                   .cached_below = 64_MiB};
    EXPECT_THAT(batched(plan), ElementsAre("4 ", "16 ", "64 256 "));
    plan.own.emplace();
    EXPECT_THAT(batched(plan), ElementsAre("4 ", "16 ", "64 ", "256 "));
}

TEST(Footprint, ModesThatTakeTurnsShareOnlyTheOrdinaryArrays) {
    const auto of = [](Mode mode) {
        return lab::Footprint::of({.kernel = "upload", .mode = mode, .size = 1_GiB}, 32_MiB);
    };
    const lab::Footprint both = of(Mode::pinned).beside(of(Mode::registered));
    EXPECT_EQ(both.locked, 2_GiB);
    EXPECT_EQ(both.host + both.shared, 4_GiB);
}

TEST(References, GiveValuesWorkedOutByHand) {
    using kernels::Word;
    const auto bits = [](float value) { return std::bit_cast<Word>(value); };
    const std::vector<Word> x{bits(2), bits(5)};
    const std::vector<Word> y{bits(1), bits(-4)};
    EXPECT_EQ(kernels::reference::saxpy({x, y}, 1), bits(11));
    EXPECT_EQ(kernels::reference::index({}, 41), 41U);
}

}  // namespace
}  // namespace pinscope::test
