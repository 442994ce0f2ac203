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
/// A letter, a digit or an underscore.
bool is_word_character(char letter);

/// "a", "a and b", "a, b and c".
std::string join_as_prose(const std::vector<std::string>& parts);

/// As a shell needs it to read one word.
std::string shell_quoted(std::string_view word);
std::string as_shell_words(const std::vector<std::string>& words);
/// "1 copy", "3 copies".
std::string counted(std::uint64_t count, std::string_view one, std::string_view many);

/// Shows control characters and stray bytes as escapes, so that text from a file cannot steer a terminal.
std::string printable(std::string_view text);
/// The length of the printable character that starts the text, or 0.
std::size_t printable_length(std::string_view text);

/// Demangles a C++ symbol, and drops its parameters, template arguments and return type.
std::string short_function_name(const std::string& symbol);

/// The number of characters in UTF-8 text.
std::size_t display_width(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

inline std::string_view base_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

}  // namespace pinscope
