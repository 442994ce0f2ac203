#pragma once

#include <set>

#include "core/io/native/chunks.hpp"
#include "core/io/native/trace_builder.hpp"
#include "core/model/document.hpp"

namespace pinscope::format {

Chunk to_chunk(const RecordingStart& start);
Chunk to_chunk(const RecordingEnd& end);
Chunk events_chunk(std::uint32_t channel, std::string encoded);
Chunk calibration_chunk(const lab::Run& run);

/// Merges the recordings of any number of files into one.
class RecordingReader {
public:
    /// False if the chunk is of another kind. Throws InputError.
    bool take(const Chunk& chunk);
    void note_skipped_data() { builder_.note_skipped_data(); }
    [[nodiscard]] std::uint64_t files_cut() const { return begun_ - std::min(begun_, ended_); }
    /// None if no recording was taken.
    std::optional<Recording> finish() &&;

private:
    void begin_file(const Chunk& chunk);

    Recording recording_;
    events::TraceBuilder builder_;
    std::map<std::string, std::size_t> invocations_;  ///< By their first chunk.
    std::size_t invocation_ = 0;                      ///< Of the file in hand.
    std::set<std::string> calibrations_seen_;
    std::vector<lab::Run> calibrations_;
    std::uint64_t begun_ = 0;
    std::uint64_t ended_ = 0;
};

}  // namespace pinscope::format
