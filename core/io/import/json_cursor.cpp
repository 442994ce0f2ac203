#include "core/io/import/json_cursor.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <cstring>

#include "core/base/encoding.hpp"
#include "core/base/text.hpp"

namespace pinscope::import {
namespace {

constexpr std::size_t least_refill = std::size_t{512} << 10U;
/// Leaves room to add a base and a duration.
constexpr double latest_microsecond = 3e15;

/// JSON escapes a character past U+FFFF as two halves, of which the first waits in `high`.
void append_escaped_unit(std::string& text, std::uint32_t unit, std::uint32_t& high) {
    if (unit >> 10U == 0x36) {
        high = unit;
    } else {
        append_utf8(text, unit >> 10U == 0x37 ? 0x10000 + ((high & 0x3FFU) << 10U) + (unit & 0x3FFU) : unit);
    }
}

std::string unescape(std::string_view text) {
    std::string plain;
    std::uint32_t high = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '\\' || at + 1 == text.size()) {
            plain += text[at];
            continue;
        }
        const char kind = text[++at];
        const auto digits = text.substr(at + 1, 4);
        if (std::uint32_t unit = 0;
            kind == 'u' && digits.size() == 4 &&
            std::from_chars(digits.begin(), digits.end(), unit, 16).ptr == digits.end()) {
            at += 4;
            append_escaped_unit(plain, unit, high);
        } else {
            const auto control = std::string_view("bfnrt").find(kind);
            plain += control != std::string_view::npos ? std::string_view("\b\f\n\r\t")[control] : kind;
        }
    }
    return plain;
}

}  // namespace

void JsonCursor::fail(const std::string& cause) const {
    throw InputError(fmt::format("its JSON is malformed at byte {}: {}",
                                 discarded_ + static_cast<std::uint64_t>(at_ - buffer_.data()), cause));
}

bool JsonCursor::refill(const char* mark) {
    // Blanks between values need not be kept.
    while (mark != end_ && static_cast<unsigned char>(*mark) <= ' ') ++mark;
    const auto used = static_cast<std::size_t>(mark - buffer_.data());
    discarded_ += used;
    buffer_.erase(0, used);
    const std::size_t kept = buffer_.size();
    if (kept > largest_json_value.count)
        throw InputError(
            fmt::format("it holds a value larger than the limit of {}", format_bytes(largest_json_value)));
    for (std::string part; buffer_.size() < 2 * kept + least_refill && !(part = source_->next()).empty();)
        buffer_ += part;
    at_ = buffer_.data();
    end_ = at_ + buffer_.size();
    return buffer_.size() > kept;
}

std::string_view JsonCursor::string() {
    const char* start = ++at_;
    bool has_escapes = false;
    while (true) {
        // The buffer's closing zero stops this too.
        at_ += std::strcspn(at_, "\"\\");
        if (at_ == end_ || (*at_ == '\\' && at_ + 1 == end_)) throw OutOfData();
        if (*at_ == '"') break;
        has_escapes = has_escapes || *at_ == '\\';
        at_ += *at_ == '\\' ? 2 : 1;
    }
    const std::string_view text(start, at_++);
    return has_escapes ? unescaped_.emplace_back(unescape(text)) : text;
}

std::string_view JsonCursor::word() {
    const char* start = at_;
    const auto continues = [](char letter) {
        return (letter >= '0' && letter <= '9') || letter == '.' || letter == '-' || letter == '+' ||
               ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
    };
    while (continues(*at_)) ++at_;
    if (at_ == end_) throw OutOfData();
    if (at_ == start) fail("a value was expected");
    return {start, at_};
}

void JsonCursor::skip_nested() {
    int depth = 0;
    do {
        const char letter = peek();
        if (letter == '"') {
            string();
            continue;
        }
        if (letter == '[' || letter == '{') ++depth;
        if (letter == ']' || letter == '}') --depth;
        if (depth > deepest_nesting)
            throw InputError(fmt::format("its JSON is nested deeper than the limit of {}", deepest_nesting));
        ++at_;
    } while (depth > 0);
}

bool may_be_json(std::string_view start) {
    const std::string_view text = trim(start);
    return text.empty() || text.starts_with('{') || text.starts_with('[');
}

std::optional<std::uint64_t> whole_number(std::string_view text) {
    std::uint64_t value = 0;
    const auto [end, problem] = std::from_chars(text.begin(), text.end(), value);
    if (problem != std::errc()) return std::nullopt;
    if (end == text.end()) return value;
    // Some tools write every number as a float.
    double real = 0;
    const bool is_whole = std::from_chars(text.begin(), text.end(), real).ptr == text.end() && real < 1e19 &&
                          real == std::floor(real);
    return is_whole ? std::optional(static_cast<std::uint64_t>(real)) : std::nullopt;
}

std::optional<Nanos> from_microseconds(std::string_view text) {
    std::uint64_t whole = 0;
    auto [at, problem] = std::from_chars(text.begin(), text.end(), whole);
    if (problem != std::errc() || static_cast<double>(whole) > latest_microsecond) return std::nullopt;
    std::int64_t tenths = 0;  // Of a nanosecond.
    if (at != text.end() && *at == '.') ++at;
    for (std::int64_t worth = 1000; at != text.end() && *at >= '0' && *at <= '9'; worth /= 10)
        tenths += (*at++ - '0') * worth;
    if (at == text.end()) return Nanos(static_cast<std::int64_t>(whole) * 1000 + (tenths + 5) / 10);

    double real = 0;
    const bool is_number =
        std::from_chars(text.begin(), text.end(), real).ptr == text.end() && real <= latest_microsecond;
    return is_number ? std::optional(Nanos(std::llround(real * 1000))) : std::nullopt;
}

}  // namespace pinscope::import
