#include <bit>
#include <numeric>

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
    const auto timing = lab::sample([&] { return ++passes <= 2 ? Nanos(9ms) : Nanos(1ms); });
    EXPECT_EQ(timing, (lab::Timing{.median = 1ms, .low = 1ms, .high = 1ms, .samples = 15, .settled = true}));
}

TEST(Sampling, GivesUpOnNoiseAndSaysSo) {
    int passes = 0;
    const auto timing = lab::sample([&] { return Nanos(1ms) * (1 + ++passes % 3); });
    EXPECT_FALSE(timing.settled);
    EXPECT_GT(timing.samples, 15U);
    EXPECT_EQ(timing.median, 2ms);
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
