#pragma once

#include <deque>
#include <optional>

#include "core/base/units.hpp"
#include "core/io/import/byte_source.hpp"

namespace pinscope::import {

inline constexpr int deepest_nesting = 256;
inline constexpr Bytes largest_json_value = 64_MiB;

/// Reads JSON of any size in one pass, a value at a time, holding only that value. The libraries at hand want
/// the whole file in memory, or refuse what profilers really write: NaN, raw control characters, a file cut
/// short.
class JsonCursor {
public:
    explicit JsonCursor(ByteSource& source) : source_(&source) {}

    /// Runs `read`, which must have no effect until it has read all that it needs: it is run again from the
    /// same place whenever the data at hand runs out. False if the file ends first. Views last until the next
    /// call.
    bool attempt(const auto& read) {
        for (; true; unescaped_.clear()) {
            const char* mark = at_;
            try {
                read();
                if (!unescaped_.empty()) unescaped_.clear();
                return true;
            } catch (const OutOfData&) {
                if (!refill(mark)) return false;
            }
        }
    }

    /// The next character that is not a blank.
    char peek() {
        while (static_cast<unsigned char>(*at_) <= ' ') {
            if (at_ == end_) throw OutOfData();
            ++at_;
        }
        return *at_;
    }

    bool take(char wanted) {
        if (peek() != wanted) return false;
        ++at_;
        return true;
    }

    void expect(char wanted) {
        if (!take(wanted)) fail(std::string("'") + wanted + "' was expected");
    }

    std::string_view key() {
        if (peek() != '"') fail("a key was expected");
        const std::string_view name = string();
        expect(':');
        return name;
    }

    /// Calls `member(key)`, which must read or skip the value, for each member of an object.
    void object(const auto& member) {
        expect('{');
        while (!take('}')) {
            member(key());
            if (!take(',') && peek() != '}') fail("',' or '}' was expected");
        }
    }

    /// A string's text or a number's digits; empty for an array or an object, which is skipped.
    std::string_view scalar() {
        const char first = peek();
        if (first == '"') return string();
        if (first != '{' && first != '[') return word();
        skip_nested();
        return {};
    }

    void expect_end() {
        if (attempt([&] { peek(); })) fail("more follows the end of the trace");
    }

    [[noreturn]] void fail(const std::string& cause) const;

private:
    struct OutOfData {};

    std::string_view string();
    std::string_view word();
    void skip_nested();
    bool refill(const char* mark);

    ByteSource* source_;
    std::string buffer_;
    const char* at_ = buffer_.c_str();
    const char* end_ = at_;
    std::uint64_t discarded_ = 0;
    std::deque<std::string> unescaped_;
};

/// By how a file starts, which may be with nothing but blanks.
bool may_be_json(std::string_view start);

std::optional<std::uint64_t> whole_number(std::string_view text);
/// Exact to the nanosecond, which a double is not for times since 1970.
std::optional<Nanos> from_microseconds(std::string_view text);

}  // namespace pinscope::import
