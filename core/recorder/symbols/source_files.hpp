#pragma once

#include <map>
#include <string>
#include <vector>

namespace pinscope::symbols {

/// Reads each source file once.
class SourceFiles {
public:
    /// The lines round one line, by number; none if the file cannot be read.
    std::map<std::uint32_t, std::string> around(const std::string& path, std::uint32_t line);

private:
    std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace pinscope::symbols
