#pragma once

#include <filesystem>
#include <span>

#include "core/io/native/chunks.hpp"
#include "core/io/native/events.hpp"

namespace pinscope::record {

/// Where a recording's chunks go: to files, or to another machine. Any thread may use it.
class Sink {
public:
    Sink() = default;
    Sink(const Sink&) = delete;
    Sink& operator=(const Sink&) = delete;
    virtual ~Sink() = default;

    virtual void add_process(std::uint32_t channel, const events::ProcessBegan& process) = 0;
    virtual void end_process(std::uint32_t channel) = 0;
    /// Channel 0 is about no one process.
    virtual void append(const format::Chunk& chunk) = 0;
    /// Ends every file with these chunks, and returns those that are whole. If no process came, `program`
    /// names the one file.
    virtual std::vector<std::filesystem::path> finish(const events::ProcessBegan& program,
                                                      std::span<const format::Chunk> last) = 0;

    /// Keeps to that many open files, and returns whether each process may need one.
    virtual bool limit_open_files(std::size_t /*most*/) { return false; }
    /// What the user must be told since the last call.
    virtual std::vector<std::string> take_problems() { return {}; }
};

}  // namespace pinscope::record
