#pragma once

#include <functional>
#include <mutex>
#include <set>

#include "core/io/native/output_file.hpp"
#include "core/recorder/sink.hpp"

namespace pinscope::record {

/// Fills in %h (host), %r (rank), %p (pid) and %%. Throws InputError on any other pattern.
std::string expand_pattern(std::string_view pattern, const events::ProcessBegan& process);

/// A process of this machine's, with this launcher's rank.
events::ProcessBegan this_launcher(std::uint32_t pid);

/// Where each process's chunks go: all to one file, or to one for each name that a pattern gives.
class RecordingFiles : public Sink {
public:
    struct Naming {
        std::optional<std::string> pattern;  ///< With none, a free name is made from `program`.
        std::string program;
        format::OutputFile::Options writing{};
        std::filesystem::path folder{};  ///< Where relative names start.
        bool is_elsewhere = false;  ///< The program runs on another machine, whose name is not known yet.
    };

    /// `first` opens every file. Throws InputError now if the file is known and cannot be made.
    RecordingFiles(Naming naming, format::Chunk first);

    void add_process(std::uint32_t channel, const events::ProcessBegan& process) override;
    void end_process(std::uint32_t channel) override;
    /// Channel 0 goes to every file that still has a process, or to the only one.
    void append(const format::Chunk& chunk) override;
    std::vector<std::filesystem::path> finish(const events::ProcessBegan& program,
                                              std::span<const format::Chunk> last) override;

    /// Past this many, files whose processes have ended are closed until they are needed.
    bool limit_open_files(std::size_t most) override {
        most_open_ = most;
        return only_ == nullptr;
    }
    /// A failure that strikes many files is told for the first.
    std::vector<std::string> take_problems() override;

private:
    struct Output {
        std::optional<format::OutputFile> file;
        bool has_begun = false;
        std::uint64_t processes = 0;
        std::uint64_t running = 0;
    };

    Output& open(const std::string& name, bool may_renumber);
    void write(Output& output, const format::Chunk& chunk);
    void fail(const std::string& problem);
    /// Those that have no file, or whose file has failed.
    [[nodiscard]] std::uint64_t processes_lost() const;

    Naming naming_;
    format::Chunk first_;
    mutable std::mutex mutex_;
    std::map<std::string, Output> by_name_;
    std::map<std::uint32_t, Output*> by_channel_;
    Output* only_ = nullptr;
    std::set<Output*> in_use_;  ///< Those that hold a descriptor.
    std::size_t most_open_ = SIZE_MAX;
    std::uint64_t processes_without_file_ = 0;
    std::vector<std::string> problems_;
    bool has_failed_ = false;
    bool has_renumbered_ = false;
};

}  // namespace pinscope::record
