#pragma once

#include <filesystem>
#include <functional>

#include "core/io/native/recording_chunks.hpp"
#include "core/io/native/run_digest.hpp"
#include "core/model/document.hpp"

namespace pinscope::format {

/// Reads .pinscope files and merges their recordings. One that was cut off gives what it holds, marked
/// incomplete.
class FileReader {
public:
    /// `next` gives the file's parts, and then an empty one. Throws InputError.
    RunDigest add(const std::function<std::string()>& next);
    Document finish() &&;

private:
    void take_lab_chunk(const Chunk& chunk, std::size_t earlier_runs, bool is_first);

    Document document_;
    RecordingReader recordings_;
};

/// Throws InputError, naming file and cause.
Document load(const std::vector<std::filesystem::path>& paths);

/// The bytes of a whole file.
std::string serialise(const lab::Run& run);
lab::Run parse_run(std::string_view content);

}  // namespace pinscope::format
