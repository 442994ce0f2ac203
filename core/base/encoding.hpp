#pragma once

#include <iconv.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace pinscope {

std::string_view without_byte_order_mark(std::string_view text);
/// UTF-8 stays as it is; any other byte is taken for Latin-1.
std::string as_utf8(std::string_view text);

/// As UTF-8 with LF line ends and no byte-order mark, from any of the ways in which editors save text.
std::string as_plain_text(std::string_view content);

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

/// Takes a file in parts of any size. One that starts with UTF-16's mark comes out as UTF-8, any other as it
/// is.
class Utf16Filter {
public:
    explicit Utf16Filter(std::string_view start);

    /// Throws InputError.
    std::string pass(std::string part);

private:
    std::unique_ptr<void, int (*)(iconv_t)> converter_;
    std::string unfinished_;
};

}  // namespace pinscope
