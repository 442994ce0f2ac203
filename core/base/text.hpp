#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pinscope {

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// "a", "a and b", "a, b and c".
std::string join_as_prose(const std::vector<std::string>& parts);

/// As a shell needs it to read one word.
std::string shell_quoted(std::string_view word);
/// "1 copy", "3 copies".
std::string counted(std::uint64_t count, std::string_view one, std::string_view many);

/// Shows control characters and stray bytes as escapes, so that text from a file cannot steer a terminal.
std::string printable(std::string_view text);

std::string_view without_byte_order_mark(std::string_view text);
/// UTF-8 stays as it is; any other byte is taken for Latin-1.
std::string as_utf8(std::string_view text);

/// As UTF-8 with LF line ends and no byte-order mark, from any of the ways in which editors save text.
std::string as_plain_text(std::string_view content);

/// Demangles a C++ symbol, and drops its parameters, template arguments and return type.
std::string short_function_name(const std::string& symbol);

/// The number of characters in UTF-8 text.
std::size_t display_width(std::string_view text);

inline void append_utf8(std::string& text, std::uint32_t letter) {
    // Python keeps the stray bytes of a file's name as lone surrogates.
    if (letter < 0x80 || (letter >= 0xDC80 && letter <= 0xDCFF)) {
        text += static_cast<char>(letter);
        return;
    }
    const unsigned tail = 1U + (letter >= 0x800 ? 1U : 0U) + (letter >= 0x10000 ? 1U : 0U);
    text += static_cast<char>((0xFF80U >> tail) | (letter >> (6 * tail)));
    for (unsigned left = tail; left-- > 0;)
        text += static_cast<char>(0x80U | ((letter >> (6 * left)) & 0x3FU));
}

inline std::uint32_t join_surrogates(std::uint32_t high, std::uint32_t low) {
    return 0x10000 + ((high & 0x3FFU) << 10U) + (low & 0x3FFU);
}

/// The first half of a pair waits in `high`.
inline void append_utf16(std::string& text, std::uint32_t unit, std::uint32_t& high) {
    if (unit >= 0xD800 && unit < 0xDC00) {
        high = unit;
    } else {
        append_utf8(text, unit >= 0xDC00 && unit < 0xE000 ? join_surrogates(high, unit) : unit);
    }
}

/// To UTF-8, in parts of any size.
class Utf16Decoder {
public:
    explicit Utf16Decoder(bool is_big_endian) : is_big_endian_(is_big_endian) {}
    std::string decode(std::string_view data);

private:
    bool is_big_endian_;
    std::string odd_byte_;
    std::uint32_t high_surrogate_ = 0;
};

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

}  // namespace pinscope
