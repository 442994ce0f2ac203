#pragma once

#include <functional>
#include <mutex>

#include "core/io/native/events.hpp"
#include "core/io/native/output_file.hpp"

namespace pinscope::record {

/// Fills in %h (host), %r (rank), %p (pid) and %%. Throws InputError on any other pattern.
std::string expand_pattern(std::string_view pattern, const events::ProcessBegan& process);

/// Where each process's chunks go: all to one file, or to one for each name that a pattern gives.
/// Any thread may use it.
class RecordingFiles {
public:
    struct Naming {
        std::optional<std::string> pattern;  ///< With none, a free name is made from `program`.
        std::string program;
        bool may_replace = false;
        std::filesystem::path folder{};  ///< Where relative names start.
    };

    /// `first` opens every file. Throws InputError now if the file is known and cannot be made.
    RecordingFiles(Naming naming, format::Chunk first);

    void add_process(std::uint32_t channel, const events::ProcessBegan& process);
    /// Channel 0 goes to every file.
    void append(const format::Chunk& chunk);
    /// Makes sure that there is a file, even if no process came.
    void begin_if_unused(std::uint32_t pid);

    /// Failures since the last call. Each is told once.
    std::vector<std::string> take_problems();
    [[nodiscard]] std::vector<std::filesystem::path> paths() const;

private:
    struct Output {
        std::optional<format::OutputFile> file;
        bool has_begun = false;
    };

    Output& open(const std::string& name, bool may_renumber);
    void write(Output& output, const format::Chunk& chunk);

    Naming naming_;
    format::Chunk first_;
    mutable std::mutex mutex_;
    std::map<std::string, Output> by_name_;
    std::map<std::uint32_t, Output*> by_channel_;
    Output* only_ = nullptr;
    std::vector<std::string> problems_;
};

}  // namespace pinscope::record
