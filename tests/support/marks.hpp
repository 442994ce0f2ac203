#pragma once

#include "core/base/file.hpp"
#include "core/base/text.hpp"
#include "tests/support/known_programs.hpp"

namespace pinscope::test {

/// The number of the line that ends with this comment, in a file of the project's.
inline int marked_line(std::string_view file, std::string_view mark) {
    const std::string source = read_file(source_path(file));
    const auto at = source.find("// " + std::string(mark) + '\n');
    if (at == std::string::npos) throw std::runtime_error("no line is marked " + std::string(mark));
    return 1 + static_cast<int>(
                   std::count(source.begin(), source.begin() + static_cast<std::ptrdiff_t>(at), '\n'));
}

/// The first row whose site is that line; null if there is none.
inline Json row_at(const Json& rows, int line) {
    for (const Json& row : rows) {
        if (!row["site"].is_null() && row["site"]["line"] == line) return row;
    }
    return nullptr;
}

inline std::vector<std::string> listed_ids(const Json& rows) {
    std::vector<std::string> ids;
    for (const Json& row : rows) ids.push_back(row["id"]);
    return ids;
}

}  // namespace pinscope::test
