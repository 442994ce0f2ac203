#pragma once

#include "core/base/file.hpp"
#include "core/io/native/chunks.hpp"

namespace pinscope::format {

/// A .pinscope file that is written as results come, so that whatever ends the run leaves them behind.
/// Until the first chunk, an earlier file of that name stays whole; with no chunk, no new file is left.
class OutputFile {
public:
    /// Throws InputError now, before any work is done, if it cannot be written or would replace a file
    /// unasked.
    OutputFile(std::filesystem::path path, bool may_replace);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    /// A failure, such as a full disk, ends the writing and not the run: see problem().
    void append(const Chunk& chunk);

    [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }
    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
    bool existed_;
    File file_;
    bool has_begun_ = false;
    std::optional<std::string> problem_;
};

}  // namespace pinscope::format
