#pragma once

#include <sys/types.h>

#include <functional>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/io/native/chunks.hpp"

namespace pinscope::format {

/// Another name would do.
class NameTaken : public InputError {
public:
    using InputError::InputError;
};

/// A .pinscope file that is written as results come, so that whatever ends the run leaves them behind. It is
/// locked while it is open. Until the first chunk, an earlier file of that name stays whole; with no chunk,
/// no new file is left.
class OutputFile {
public:
    struct Options {
        bool may_replace = false;
        std::vector<std::filesystem::path> inputs{};
        /// Asked while a pipe takes nothing.
        std::function<bool()> should_give_up{};
    };

    /// Throws InputError now, before any work is done, if it cannot or must not be written.
    OutputFile(std::filesystem::path path, const Options& options);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    /// A failure, such as a full disk, ends the writing and not the run: see problem().
    void append(const Chunk& chunk);
    /// Gives its descriptor back until the next chunk.
    void park();
    /// Without a problem(), the whole file is then at path(). That is another place if it was moved or
    /// removed meanwhile.
    void close();

    [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }
    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    void open();
    void reopen();
    void lock() const;
    void require_unchanged() const;
    void write(std::string_view data);
    void close_descriptor();
    void rescue();
    [[nodiscard]] bool is_at(const std::filesystem::path& path) const;

    std::filesystem::path path_;
    std::function<bool()> should_give_up_;
    File file_;
    std::pair<dev_t, ino_t> identity_;
    std::uint64_t written_ = 0;
    bool was_created_ = false;
    bool is_regular_ = false;
    std::optional<std::string> problem_;
};

}  // namespace pinscope::format
