#include "core/base/encoding.hpp"

#include <bit>
#include <cerrno>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pinscope {

std::string_view without_byte_order_mark(std::string_view text) {
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string as_utf8(std::string_view text) {
    std::string converted;
    while (!text.empty()) {
        const std::size_t length = printable_length(text);
        length > 0 ? void(converted += text.substr(0, length))
                   : append_utf8(converted, static_cast<unsigned char>(text.front()));
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return converted;
}

std::string as_plain_text(std::string_view content) {
    const std::string text =
        as_utf8(without_byte_order_mark(Utf16Filter(content).pass(std::string(content))));
    std::string plain;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '\r' || text[at + 1] != '\n') plain += text[at] == '\r' ? '\n' : text[at];
    }
    return plain;
}

Utf16Filter::Utf16Filter(std::string_view start) : converter_(nullptr, iconv_close) {
    if (!start.starts_with("\xFF\xFE") && !start.starts_with("\xFE\xFF")) return;
    iconv_t opened = iconv_open("UTF-8", "UTF-16");
    if (std::bit_cast<std::intptr_t>(opened) == -1)
        throw InputError("this system cannot convert UTF-16: save the file as UTF-8");
    converter_.reset(opened);
}

std::string Utf16Filter::pass(std::string part) {
    if (!converter_) return part;
    unfinished_ += part;
    std::string text(2 * unfinished_.size(), '\0');
    char* from = unfinished_.data();
    char* to = text.data();
    std::size_t left = unfinished_.size();
    std::size_t room = text.size();
    if (iconv(converter_.get(), &from, &left, &to, &room) == SIZE_MAX && errno == EILSEQ)
        throw InputError("its UTF-16 text is damaged");
    unfinished_.erase(0, unfinished_.size() - left);
    text.resize(text.size() - room);
    return text;
}

}  // namespace pinscope
