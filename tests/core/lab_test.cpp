#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "core/lab/plan/footprint.hpp"
#include "core/model/lab/sampling.hpp"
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

TEST(Sampling, LeavesOutTheWarmUpAndStopsWhenQuiet) {
    int passes = 0;
    const std::array<lab::TimedPass, 1> one{[&] { return lab::PassTime{++passes <= 1 ? 90ms : 3ms}; }};
    const lab::Sampled sampled = lab::sample_in_turns(one).at(0);
    EXPECT_EQ(sampled.turns, std::vector<Nanos>(16, 3ms));
    EXPECT_EQ(sampled.timing,
              (lab::Timing{.median = 3ms, .low = 3ms, .high = 3ms, .samples = 4, .settled = true}));
}

TEST(Sampling, AHostThatSlowsDownHitsAllModesAlike) {
    double clock = 0;
    const auto pass_of = [&](double time) -> lab::TimedPass {
        return [&clock, time] {
            const double taken = time * (1 + clock / 1e9);
            clock += taken;
            return lab::PassTime{Nanos(std::llround(taken))};
        };
    };
    const auto sampled = lab::sample_in_turns(std::array{pass_of(3e6), pass_of(6e6), pass_of(3e6)});
    EXPECT_NEAR(as_double(sampled[1].timing.median) / as_double(sampled[0].timing.median), 2, 0.03);
    EXPECT_NEAR(as_double(sampled[2].timing.median) / as_double(sampled[0].timing.median), 1, 0.015);
    EXPECT_FALSE(sampled[0].timing.settled);
}

TEST(Sampling, ANoisyModeGetsTheTimeAndDisturbedTurnsDoNotCount) {
    std::minstd_rand random(7);
    const std::array<lab::TimedPass, 2> passes{
        [] { return lab::PassTime{3ms}; }, [&] { return lab::PassTime{3ms + 50us * (random() % 100), 1ms}; }};
    const auto sampled = lab::sample_in_turns(passes);
    EXPECT_GT(sampled[1].turns.size(), 2 * sampled[0].turns.size());
    EXPECT_LT(sampled[1].timing.median, 4ms);
    EXPECT_TRUE(sampled[0].timing.settled);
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
