#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/bytes.hpp"

namespace pinscope {

using Nanos = std::chrono::nanoseconds;

constexpr double as_double(Nanos time) {
    return static_cast<double>(time.count());
}

/// 10^9 bytes a second; unknown when no time passed.
std::optional<double> gb_per_s(Bytes bytes, Nanos time);

/// Reads a binary size such as "64K", "64KiB", "64 kb" or "1.5M". Throws InputError.
Bytes parse_size(std::string_view text);

/// Reads a time such as "30", "1.5s", "200ms" or "2m"; a bare number is seconds. Throws InputError.
Nanos parse_duration(std::string_view text);

/// ISO 8601.
std::string utc_now();
/// Such a date without its time.
std::string day_of(const std::string& date);

std::string format_bytes(Bytes bytes);
std::string format_duration(Nanos time);

/// For a time that may be a fraction of a nanosecond.
std::string format_nanoseconds(double time);
/// "1.25x", "6.5x" or "120x".
std::string format_factor(double factor);

/// Three significant digits, never an exponent.
std::string format_number(double value);

}  // namespace pinscope
