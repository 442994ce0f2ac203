#include "core/io/native/pinscope_file.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/io/native/lab_chunks.hpp"

namespace pinscope::format {

void FileReader::take_lab_chunk(const Chunk& chunk, std::size_t earlier_runs, bool is_first) {
    const auto message = to_lab_message(chunk);
    if (!message && is_first)
        throw InputError(fmt::format("it begins with a chunk of the unknown kind '{}'", chunk.tag));
    if (!message && document_.runs.size() == earlier_runs) return recordings_.note_skipped_data();
    if (!message) {
        auto& notes = document_.runs.back().notes;
        if (std::ranges::count(notes, events::skipped_data) == 0) notes.emplace_back(events::skipped_data);
        return;
    }
    if (std::holds_alternative<lab::RunStart>(*message)) document_.runs.emplace_back();
    if (document_.runs.size() == earlier_runs) throw InputError("it holds results that belong to no run");
    document_.runs.back().apply(*message);
}

RunDigest FileReader::add(const std::function<std::string()>& next) {
    const std::size_t earlier_runs = document_.runs.size();
    const std::uint64_t earlier_cuts = recordings_.files_cut();
    ChunkReader reader;
    std::uint64_t read = 0;
    std::uint64_t unpacked = 0;
    bool any = false;
    bool has_process = false;
    RunDigest digest;
    for (std::string part = next(); !part.empty(); part = next()) {
        reader.feed(part);
        read += part.size();
        while (const auto chunk = reader.next()) {
            // A recording's first chunk says when it began, and a process's first which one it is.
            const bool is_first = !std::exchange(any, true);
            if (is_first || (chunk->channel != 0 && !std::exchange(has_process, true)))
                digest.add_identity(chunk->payload);
            digest.add(chunk->payload);
            unpacked += chunk->payload.size();
            if (unpacked > (64_MiB).count + read * largest_ratio) {
                throw InputError(
                    fmt::format("it unpacks to more than the limit of {} times its size", largest_ratio));
            }
            if (!recordings_.take(*chunk)) take_lab_chunk(*chunk, earlier_runs, is_first);
        }
    }
    if (!any) throw InputError(read > 0 ? "it is cut off before its first result" : "it is empty");
    if (has_process && recordings_.files_cut() > earlier_cuts) digest.mark_cut();
    return digest;
}

Document FileReader::finish() && {
    document_.recording = std::move(recordings_).finish();
    return std::move(document_);
}

Document load(const std::vector<std::filesystem::path>& paths) {
    FileReader reader;
    for (const auto& path : paths) {
        const File file = File::open(path);
        try {
            reader.add([&] { return file.read_some(); });
        } catch (const InputError& error) {
            throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
        }
    }
    return std::move(reader).finish();
}

lab::Run parse_run(std::string_view content) {
    ChunkReader reader;
    reader.feed(content);
    lab::Run run;
    while (const auto chunk = reader.next()) {
        if (const auto message = to_lab_message(*chunk)) run.apply(*message);
    }
    return run;
}

std::string serialise(const lab::Run& run) {
    std::string content = file_header();
    for (const auto& message : run.messages()) content += encode(to_chunk(message));
    return content;
}

}  // namespace pinscope::format
