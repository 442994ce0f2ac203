#include "core/tracer/deep/value_survey.hpp"

#include <cmath>
#include <cstring>
#include <limits>

#include "core/tracer/careful_read.hpp"
#include "core/tracer/stacks/native_stack.hpp"

namespace pinscope::capture {
namespace {

using trace::NarrowType;
using Values = std::vector<double>;

/// A run shows how values follow one another, and costs two or three cache misses.
constexpr Bytes run_size = 128_B;
/// They give 2,048 or 4,096 values: many times the 256 that a byte can have.
constexpr std::size_t run_count = 128;
constexpr std::size_t byte_levels = 256;

/// One run from each equal part of the buffer, at random, so that the runs do not keep step with its rows.
std::optional<std::vector<char>> read_runs(trace::Address address, Bytes bytes, std::uint64_t seed,
                                           bool may_vanish) {
    std::vector<char> runs(run_count * run_size.count);
    const std::size_t part = bytes.count / run_count;
    for (std::size_t run = 0; run < run_count; ++run) {
        const std::size_t offset = run * part + mix(mix(seed, run), run) % (part - run_size.count);
        const trace::Address from = address + offset - offset % sizeof(double);
        const auto into = std::span(runs).subspan(run * run_size.count, run_size.count);
        if (!may_vanish) {
            std::memcpy(into.data(), std::bit_cast<const char*>(from), into.size());
        } else if (!read_with_care(from, into)) {
            return std::nullopt;
        }
    }
    return runs;
}

/// Empty if they are not plain numbers of that type. Small integers, for one, read as subnormal.
template <class Wide>
Values values_as(const std::vector<char>& runs) {
    Values values;
    for (std::size_t at = 0; at < runs.size(); at += sizeof(Wide)) {
        Wide value{};
        std::memcpy(&value, &runs[at], sizeof value);
        if (!std::isnormal(value) && std::fpclassify(value) != FP_ZERO) return {};
        values.push_back(value);
    }
    return values;
}

/// With a sign or without.
bool are_integers(const Values& values, int bits) {
    if (!std::ranges::all_of(values, [](double value) { return value == std::trunc(value); })) return false;
    const auto [least, most] = std::ranges::minmax(values);
    const double range = std::ldexp(1, bits);
    return least >= 0 ? most < range : least >= -range / 2 && most < range / 2;
}

/// Of a format with so many significant bits, and these exponents as <limits> counts them.
bool are_floats(const Values& values, int digits, int min_exponent, int max_exponent) {
    return std::ranges::all_of(values, [&](double value) {
        int exponent = 0;
        std::frexp(value, &exponent);
        const double whole = std::ldexp(value, digits - std::max(exponent, min_exponent));
        return exponent <= max_exponent && whole == std::trunc(whole);
    });
}

bool are_even_levels(const Values& values) {
    Values levels;
    for (const double value : values) {
        const auto place = std::ranges::lower_bound(levels, value);
        if (place != levels.end() && *place == value) continue;
        if (levels.size() == byte_levels) return false;
        levels.insert(place, value);
    }
    const double range = levels.back() - levels.front();
    double least_step = range;
    for (std::size_t at = 1; at < levels.size(); ++at)
        least_step = std::min(least_step, levels[at] - levels[at - 1]);
    if (range == 0 || std::round(range / least_step) >= byte_levels) return false;
    const double step = range / std::round(range / least_step);
    // Far more than a float's rounding, and far less than chance would give.
    constexpr double tolerance = 0.01;
    return std::ranges::all_of(levels, [&](double level) {
        return std::abs(std::remainder(level - levels.front(), step)) <= tolerance * step;
    });
}

/// A sample is too thin to find the step between 65,536 levels, so it tries the usual ones.
bool are_scaled_shorts(const Values& values) {
    constexpr double tolerance = 0.01;
    return std::ranges::any_of(std::array{32768.0, 32767.0, 65535.0}, [&](double scale) {
        Values levels;
        for (const double value : values) {
            if (std::abs(value * scale - levels.emplace_back(std::round(value * scale))) > tolerance)
                return false;
        }
        return are_integers(levels, 16);
    });
}

NarrowType narrowest_for(const Values& values, trace::WideType wide) {
    using Float = std::numeric_limits<float>;
    if (values.empty()) return NarrowType::none;
    if (are_integers(values, 8)) return NarrowType::integer8;
    if (are_even_levels(values)) return NarrowType::scaled8;
    if (are_integers(values, 16)) return NarrowType::integer16;
    if (are_floats(values, 8, Float::min_exponent, Float::max_exponent)) return NarrowType::bfloat16;
    if (are_floats(values, 11, -13, 16)) return NarrowType::float16;
    if (are_scaled_shorts(values)) return NarrowType::scaled16;
    const bool fits_float = wide == trace::WideType::float64 &&
                            are_floats(values, Float::digits, Float::min_exponent, Float::max_exponent);
    return fits_float ? NarrowType::float32 : NarrowType::none;
}

/// How many keys there are, and how often the commonest comes.
std::pair<std::uint32_t, std::uint32_t> tally(const std::vector<std::uint64_t>& keys) {
    // Open addressing: sorting would cost several times as much as all the rest.
    std::vector<std::pair<std::uint64_t, std::uint32_t>> table(std::bit_ceil(2 * keys.size()));
    std::uint32_t distinct = 0;
    std::uint32_t commonest = 0;
    for (const std::uint64_t key : keys) {
        std::size_t at = key & (table.size() - 1);
        while (table[at].second != 0 && table[at].first != key) at = (at + 1) & (table.size() - 1);
        table[at].first = key;
        if (table[at].second++ == 0) ++distinct;
        commonest = std::max(commonest, table[at].second);
    }
    return {distinct, commonest};
}

void count_patterns(const Values& values, trace::SampledValues& found) {
    // A ramp of floats is even only to their rounding.
    constexpr double rounding = 0.01;
    const std::size_t run_length = values.size() / run_count;
    std::vector<std::uint64_t> singles;
    std::vector<std::uint64_t> pairs;
    for (std::size_t at = 0; at < values.size(); ++at) {
        singles.push_back(mix(mix(0, std::bit_cast<std::uint64_t>(values[at])), 0));
        if (at % run_length >= 1) pairs.push_back(mix(mix(singles[at - 1], 0), singles[at]));
        if (at % run_length < 2) continue;
        const double step = values[at] - values[at - 1];
        if (std::abs(values[at - 1] - values[at - 2] - step) <= rounding * std::abs(step))
            ++found.evenly_spaced;
    }
    found.count = static_cast<std::uint32_t>(values.size());
    std::tie(found.distinct, found.commonest) = tally(singles);
    found.distinct_pairs = tally(pairs).first;
}

}  // namespace

std::optional<trace::SampledValues> survey_values(trace::Address address, Bytes bytes, std::uint64_t seed,
                                                  bool may_vanish) {
    const auto runs = read_runs(address, bytes, seed, may_vanish);
    if (!runs) return std::nullopt;
    // Doubles first: the halves of one that holds a byte pass for two narrow floats.
    for (const auto wide : {trace::WideType::float64, trace::WideType::float32}) {
        const Values values =
            wide == trace::WideType::float64 ? values_as<double>(*runs) : values_as<float>(*runs);
        trace::SampledValues found{.wide = wide, .narrow = narrowest_for(values, wide)};
        if (found.narrow == NarrowType::none) continue;
        count_patterns(values, found);
        return found;
    }
    return trace::SampledValues{};
}

}  // namespace pinscope::capture
