#pragma once

#include <map>
#include <string>
#include <vector>

namespace pinscope::symbols {

/// As they are stored: in UTF-8, and cut short if they are very long.
std::vector<std::string> source_lines(std::string_view content);

/// Reads each source file once.
class SourceFiles {
public:
    /// The lines round one line, by number; none if the file cannot be read.
    std::map<std::uint32_t, std::string> around(const std::string& path, std::uint32_t line);

private:
    std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace pinscope::symbols
