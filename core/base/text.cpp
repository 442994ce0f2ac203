#include "core/base/text.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <memory>
#include <utility>

namespace pinscope {
namespace {

bool continues_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

}  // namespace

std::size_t printable_length(std::string_view text) {
    const auto first = static_cast<unsigned char>(text.front());
    if (first < 0x80) return first >= 0x20 && first != 0x7F ? 1 : 0;
    if (first < 0xC2 || first > 0xF4) return 0;
    const std::size_t length = 2U + (first >= 0xE0 ? 1U : 0U) + (first >= 0xF0 ? 1U : 0U);
    if (text.size() < length || !std::ranges::all_of(text.substr(1, length - 1), continues_character))
        return 0;
    const bool c1_control = first == 0xC2 && static_cast<unsigned char>(text[1]) < 0xA0;
    return c1_control ? 0 : length;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const auto first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower(std::string_view text) {
    std::string result(text);
    for (char& letter : result) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    std::string result;
    for (const auto& part : parts) {
        if (&part != &parts.front()) result += separator;
        result += part;
    }
    return result;
}

bool is_word_character(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::string join_as_prose(const std::vector<std::string>& parts) {
    if (parts.size() < 2) return join(parts, "");
    return join({parts.begin(), parts.end() - 1}, ", ") + " and " + parts.back();
}

std::string shell_quoted(std::string_view word) {
    const auto is_plain = [](char letter) {
        return is_word_character(letter) || contains("-./=:,+@%", {&letter, 1});
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return quoted + '\'';
}

std::string as_shell_words(const std::vector<std::string>& words) {
    std::vector<std::string> quoted(words.size());
    std::ranges::transform(words, quoted.begin(), shell_quoted);
    return join(quoted, " ");
}

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
    return std::to_string(count).append(" ").append(count == 1 ? one : many);
}

std::string printable(std::string_view text) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string result;
    while (!text.empty()) {
        const std::size_t length = printable_length(text);
        if (length > 0) {
            result += text.substr(0, length);
        } else {
            const auto byte = static_cast<unsigned char>(text.front());
            result += {'\\', 'x', digits[byte >> 4U], digits[byte & 0xFU]};
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return result;
}

namespace {

/// The names that a mangled symbol begins with. The demangler refuses symbols as long as CUTLASS's, and a
/// profiler may have cut them off.
std::string leading_names(std::string_view symbol) {
    symbol.remove_prefix(symbol.starts_with("_ZN") ? 3 : 2);
    std::vector<std::string> names;
    for (std::size_t length = 0;;) {
        const auto [start, problem] = std::from_chars(symbol.begin(), symbol.end(), length);
        symbol = {start, symbol.end()};
        if (problem != std::errc() || length > symbol.size()) return join(names, "::");
        names.emplace_back(symbol.substr(0, length));
        symbol.remove_prefix(length);
    }
}

constexpr std::string_view operator_word = "operator";

bool starts_operator(std::string_view name, std::size_t at) {
    const auto is_in_word = [&](std::size_t index) {
        return index < name.size() && is_word_character(name[index]);
    };
    return name.substr(at).starts_with(operator_word) && (at == 0 || !is_in_word(at - 1)) &&
           !is_in_word(at + operator_word.size());
}

/// The word, with those of its signs that look like brackets.
std::size_t operator_length(std::string_view name) {
    for (const std::string_view signs : {"()", "[]", "<=>", "<<", ">>", "->", "<", ">"}) {
        if (name.substr(operator_word.size()).starts_with(signs)) return operator_word.size() + signs.size();
    }
    return operator_word.size();
}

/// Drops what stands in brackets.
std::string outside_brackets(std::string_view name) {
    std::string outside;
    int depth = 0;
    for (std::size_t at = 0; at < name.size();) {
        const std::string_view piece =
            name.substr(at, starts_operator(name, at) ? operator_length(name.substr(at)) : 1);
        if (contains("<([{", piece)) ++depth;
        if (depth == 0) outside += piece;
        if (contains(">)]}", piece)) depth = std::max(depth - 1, 0);
        at += piece.size();
    }
    return outside;
}

}  // namespace

std::string short_function_name(const std::string& symbol) {
    const std::unique_ptr<char, void (*)(void*)> demangled(
        symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr,
        std::free);
    std::string name = !demangled && symbol.starts_with("_Z") ? leading_names(symbol) : "";
    if (!name.empty()) return name;
    name = outside_brackets(demangled ? demangled.get() : symbol.c_str());
    for (const std::string_view noise : {" const", "::::"}) {
        for (std::size_t at = 0; (at = name.find(noise)) != std::string::npos;)
            name.erase(at, noise == "::::" ? 2 : noise.size());
    }
    name = trim(name);
    // The return type ends at the last space, but "operator new" holds one too.
    std::size_t end = 0;
    while (end < name.size() && !starts_operator(name, end)) ++end;
    name.erase(0, name.rfind(' ', end) + 1);
    name.erase(0, name.find_first_not_of(':'));
    return name.empty() ? symbol : name;
}

std::size_t display_width(std::string_view text) {
    return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

}  // namespace pinscope
