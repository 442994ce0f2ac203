#include "core/tracer/deep/value_survey.hpp"

#include <cmath>
#include <random>

#include "tests/support/checks.hpp"

namespace pinscope::test {
namespace {

using trace::NarrowType;
using trace::WideType;

template <class Value>
trace::SampledValues survey_of(auto value_at) {
    std::vector<Value> values(capture::least_surveyed.count);
    for (std::size_t at = 0; at < values.size(); ++at) values[at] = static_cast<Value>(value_at(at));
    return capture::survey_values(std::bit_cast<trace::Address>(values.data()),
                                  Bytes{values.size() * sizeof(Value)}, 1, false)
        .value();
}

template <class Value>
std::pair<WideType, NarrowType> types_of(auto convert, int least, int most) {
    std::mt19937 random(1);
    std::uniform_int_distribution draw(least, most);
    const auto found = survey_of<Value>([&](std::size_t /*at*/) { return convert(draw(random)); });
    return {found.wide, found.narrow};
}

TEST(ValueSurvey, FindsTheNarrowestTypeThatHoldsTheValues) {
    using enum NarrowType;
    const auto floats = [](NarrowType narrow) { return std::pair(WideType::float32, narrow); };
    const auto doubles = [](NarrowType narrow) { return std::pair(WideType::float64, narrow); };
    const auto normalised = [](int byte) { return (byte / 255.0 - 0.485) / 0.229; };
    const auto fraction = [](int whole) { return std::ldexp(whole, -6 - whole % 5); };
    EXPECT_EQ(types_of<float>(std::identity(), 0, 255), floats(integer8));
    EXPECT_EQ(types_of<float>(std::identity(), -128, 127), floats(integer8));
    EXPECT_EQ(types_of<float>(std::identity(), -128, 255), floats(integer16));
    EXPECT_EQ(types_of<float>(normalised, 0, 255), floats(scaled8));
    EXPECT_EQ(types_of<float>(fraction, -255, 255), floats(bfloat16));
    EXPECT_EQ(types_of<float>(fraction, -2047, 2047), floats(float16));
    EXPECT_EQ(types_of<float>([](int level) { return level / 32768.0; }, -32768, 32767), floats(scaled16));
    EXPECT_EQ(types_of<float>([](int level) { return level / 65535.0; }, 0, 65535), floats(scaled16));
    EXPECT_EQ(types_of<double>(std::identity(), 0, 255), doubles(integer8));
    EXPECT_EQ(types_of<double>(normalised, 0, 255), doubles(scaled8));
    EXPECT_EQ(types_of<double>(fraction, 0, 1 << 23), doubles(float32));
}

TEST(ValueSurvey, FindsNoneForWideValuesOrForIntegers) {
    const auto root = [](int whole) { return std::sqrt(whole); };
    EXPECT_EQ(types_of<float>(root, 0, 1 << 20).second, NarrowType::none);
    EXPECT_EQ(types_of<double>(root, 0, 1 << 20).second, NarrowType::none);
    EXPECT_EQ(types_of<float>(root, 0, 100).second, NarrowType::none) << "few levels, but uneven";
    EXPECT_EQ(types_of<float>(std::identity(), 0, 70'000).second, NarrowType::none);
    EXPECT_EQ(types_of<std::int32_t>(std::identity(), 0, 255).second, NarrowType::none);
    EXPECT_EQ(types_of<std::int64_t>(std::identity(), -100, 100).second, NarrowType::none);
    EXPECT_EQ(types_of<std::uint8_t>(std::identity(), 0, 255).second, NarrowType::none);
}

TEST(ValueSurvey, CountsWhatTellsAPatternFromData) {
    const auto constant = survey_of<double>([](std::size_t /*at*/) { return 3; });
    EXPECT_EQ(constant.distinct, 1U);
    EXPECT_EQ(constant.commonest, constant.count);
    const auto periodic = survey_of<float>([](std::size_t at) { return at * 131 % 251; });
    EXPECT_EQ(periodic.distinct, 251U);
    EXPECT_EQ(periodic.distinct_pairs, 251U);
    const auto ramp = survey_of<double>(std::identity());
    EXPECT_EQ(ramp.evenly_spaced, ramp.count / 16 * 14);
}

TEST(ValueSurvey, GivesNothingForMemoryThatIsGone) {
    EXPECT_FALSE(capture::survey_values(4096, capture::least_surveyed, 1, true));
}

}  // namespace
}  // namespace pinscope::test
