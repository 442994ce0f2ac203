#include "core/recorder/symbols/source_files.hpp"

#include "core/base/bytes.hpp"
#include "core/base/encoding.hpp"
#include "core/base/file.hpp"
#include "core/base/text.hpp"

namespace pinscope::symbols {
namespace {

constexpr std::uint32_t context_lines = 3;
constexpr std::size_t longest_line = 400;
constexpr Bytes largest_source = 16_MiB;

std::vector<std::string> read_lines(const std::string& path) {
    std::error_code problem;
    if (!std::filesystem::is_regular_file(path, problem) ||
        std::filesystem::file_size(path, problem) > largest_source.count)
        return {};
    return source_lines(try_read_file(path).value_or(""));
}

}  // namespace

// Compilers and Python end a line at CR, LF or both.
std::vector<std::string> source_lines(std::string_view content) {
    std::vector<std::string> lines;
    for (std::string_view rest = without_byte_order_mark(content); !rest.empty();) {
        const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
        lines.push_back(as_utf8(rest.substr(0, std::min(end, longest_line))));
        rest.remove_prefix(std::min(rest.size(), end + (rest.substr(end).starts_with("\r\n") ? 2 : 1)));
    }
    return lines;
}

std::map<std::uint32_t, std::string> SourceFiles::around(const std::string& path, std::uint32_t line) {
    const auto [entry, is_new] = files_.try_emplace(path);
    if (is_new) entry->second = read_lines(path);
    const auto& lines = entry->second;
    std::map<std::uint32_t, std::string> near;
    for (std::uint32_t at = std::max(line, context_lines + 1) - context_lines;
         at <= line + context_lines && at <= lines.size(); ++at) {
        near[at] = lines[at - 1];
    }
    return near;
}

}  // namespace pinscope::symbols
