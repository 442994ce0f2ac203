#include "core/base/units.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pinscope {
namespace {

// Far past any machine, and small enough that sums of a few arrays cannot overflow.
constexpr double largest_size = 0x1p50;

std::optional<double> unit_factor(std::string_view unit) {
    if (unit.empty() || unit == "b" || unit == "byte" || unit == "bytes") return 1;
    const auto power = std::string_view("kmgt").find(unit.front());
    const auto rest = unit.substr(1);
    if (power == std::string_view::npos) return std::nullopt;
    if (!rest.empty() && rest != "b" && rest != "i" && rest != "ib") return std::nullopt;
    return std::pow(1024.0, static_cast<double>(power + 1));
}

std::string without_trailing_zeros(std::string number) {
    if (number.find('.') == std::string::npos) return number;
    number.erase(number.find_last_not_of('0') + 1);
    if (number.back() == '.') number.pop_back();
    return number;
}

}  // namespace

std::optional<double> gb_per_s(Bytes bytes, Nanos time) {
    if (time <= Nanos::zero()) return std::nullopt;
    return bytes.as_double() / as_double(time);
}

Bytes parse_size(std::string_view text) {
    const std::string size = lower(trim(text));
    const char* end = size.data() + size.size();
    double number = 0;
    const auto [unit, problem] = std::from_chars(size.data(), end, number, std::chars_format::fixed);
    const auto factor = unit_factor(trim({unit, end}));
    if (problem != std::errc() || !factor || !std::isfinite(number)) {
        throw InputError(fmt::format("'{}' is not a size: write it like 4096, 64K, 1.5M or 2GiB", text));
    }
    const double bytes = std::round(number * *factor);
    if (bytes < 1) throw InputError(fmt::format("the size '{}' is less than one byte", text));
    if (bytes > largest_size) throw InputError(fmt::format("the size '{}' is more than 1024 TiB", text));
    return {static_cast<std::uint64_t>(bytes)};
}

std::string format_nanoseconds(double time) {
    return time < 100 ? format_number(time) + " ns" : format_duration(Nanos(std::llround(time)));
}

std::string format_factor(double factor) {
    return fmt::format("{:.{}f}x", factor, int{factor < 2} + int{factor < 100});
}

std::string format_number(double value) {
    const double size = std::abs(value);
    if (size == 0 || !std::isfinite(size)) return fmt::format("{}", value);
    // The nudge keeps 9.996 from showing as 10.00.
    const int decimals = std::max(0, 2 - static_cast<int>(std::floor(std::log10(size * 1.0005))));
    return fmt::format("{:.{}f}", value, decimals);
}

Nanos parse_duration(std::string_view text) {
    const std::string spelled = lower(trim(text));
    const char* last = spelled.data() + spelled.size();
    double amount = 0;
    const auto [end, problem] = std::from_chars(spelled.data(), last, amount);
    const std::map<std::string_view, double> units{{"", 1e9},   {"ms", 1e6},   {"s", 1e9},
                                                   {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
    const auto unit = units.find(trim({end, last}));
    if (problem != std::errc() || unit == units.end() || std::isnan(amount) || amount < 0 ||
        amount * unit->second > 1e17) {
        throw InputError(fmt::format("'{}' is not a time: write it as 30, 1.5s, 200ms or 2m", text));
    }
    return Nanos(std::llround(amount * unit->second));
}

std::string utc_now() {
    return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
}

std::string day_of(const std::string& date) {
    return date.substr(0, date.find('T'));
}

std::string format_bytes(Bytes bytes) {
    static constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
    double amount = bytes.as_double();
    std::size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
    return fmt::format("{} {}", without_trailing_zeros(format_number(amount)), units.at(unit));
}

std::string format_duration(Nanos time) {
    static constexpr std::array units{"ns", "µs", "ms", "s"};
    double amount = as_double(time);
    std::size_t unit = 0;
    for (; std::abs(amount) >= 999.5 && unit + 1 < units.size(); ++unit) amount /= 1000;
    if (unit == 0) return fmt::format("{} ns", time.count());
    return fmt::format("{} {}", format_number(amount), units.at(unit));
}

}  // namespace pinscope
