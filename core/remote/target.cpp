#include "core/remote/target.hpp"

#include <glob.h>

#include <algorithm>
#include <span>

#include "core/base/encoding.hpp"
#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/text.hpp"

namespace pinscope::remote {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_matching(const fs::path& pattern) {
    glob_t found{};
    glob(pattern.c_str(), GLOB_TILDE, nullptr, &found);
    std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    return paths;
}

/// The keyword, in lower case, and its arguments. None for a line that ssh would refuse.
std::vector<std::string> words_of_setting(std::string_view line) {
    const auto end = std::min(line.find_first_of(" \t="), line.size());
    std::string_view rest = trim(line.substr(end));
    if (rest.starts_with('=')) rest.remove_prefix(1);
    try {
        auto words = split_words(rest.substr(0, rest.find(" #")));
        words.insert(words.begin(), lower(line.substr(0, end)));
        return words;
    } catch (const InputError&) {
        return {""};
    }
}

void add_hosts(const fs::path& file, const fs::path& folder, int depth, std::vector<std::string>& hosts) {
    constexpr int deepest_include = 16;  // As in ssh.
    const std::string text = try_read_file(file).value_or("");
    for (const auto line : split(without_byte_order_mark(text), '\n')) {
        const auto words = words_of_setting(trim(line));
        for (const std::string& word : std::span(words).subspan(1)) {
            const bool is_a_name = !word.empty() && word.find_first_of("*?!") == std::string::npos;
            if (words.front() == "host" && is_a_name && std::ranges::count(hosts, word) == 0)
                hosts.push_back(word);
            if (words.front() != "include" || depth == deepest_include) continue;
            for (const auto& included :
                 files_matching(word.starts_with('~') ? fs::path(word) : folder / word)) {
                if (included != file) add_hosts(included, folder, depth + 1, hosts);
            }
        }
    }
}

}  // namespace

std::vector<std::string> split_words(std::string_view text) {
    std::vector<std::string> words;
    bool is_in_word = false;
    char quote = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
            is_in_word = false;
            continue;
        }
        if (!std::exchange(is_in_word, true)) words.emplace_back();
        const bool escapes = letter == '\\' && at + 1 < text.size() &&
                             (quote == 0 || (quote == '"' && contains("\"\\$`", text.substr(at + 1, 1))));
        if (escapes) {
            words.back() += text[++at];
        } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
            quote = quote == 0 ? letter : '\0';
        } else {
            words.back() += letter;
        }
    }
    if (quote != 0) throw InputError("'" + std::string(text) + "' has an open quote");
    return words;
}

std::vector<std::string> configured_hosts() {
    std::vector<std::string> hosts;
    if (const char* home = std::getenv("HOME")) {
        const fs::path folder = fs::path(home) / ".ssh";
        add_hosts(folder / "config", folder, 0, hosts);
    }
    return hosts;
}

}  // namespace pinscope::remote
