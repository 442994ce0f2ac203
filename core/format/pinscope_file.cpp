#include "core/format/pinscope_file.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/format/lab_chunks.hpp"
#include "core/format/recording_chunks.hpp"

namespace pinscope::format {
namespace {

void read_chunks(const File& file, auto take) {
    ChunkReader reader;
    bool any = false;
    for (std::string part = file.read_some(); !part.empty(); part = file.read_some()) {
        reader.feed(part);
        while (const auto chunk = reader.next()) {
            take(*chunk);
            any = true;
        }
    }
    if (any) return;
    throw InputError(reader.has_header() || reader.has_leftover() ? "it is cut off before its first result"
                                                                  : "it is empty");
}

void load_into(Document& document, RecordingReader& recordings, const std::filesystem::path& path) {
    const File file = File::open(path);
    const std::size_t earlier_runs = document.runs.size();
    try {
        read_chunks(file, [&](const Chunk& chunk) {
            if (recordings.take(chunk)) return;
            const auto message = to_lab_message(chunk);
            if (!message)
                throw InputError(fmt::format("it holds a chunk of the unknown kind '{}'", chunk.tag));
            if (std::holds_alternative<lab::RunStart>(*message)) document.runs.emplace_back();
            if (document.runs.size() == earlier_runs)
                throw InputError("it holds results that belong to no run");
            document.runs.back().apply(*message);
        });
    } catch (const InputError& error) {
        throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
    }
}

}  // namespace

Document load(const std::vector<std::filesystem::path>& paths) {
    Document document;
    RecordingReader recordings;
    for (const auto& path : paths) load_into(document, recordings, path);
    document.recording = std::move(recordings).finish();
    return document;
}

bool is_pinscope_file(const std::filesystem::path& path) {
    try {
        std::error_code problem;
        return std::filesystem::is_regular_file(path, problem) &&
               File::open(path).read_some().starts_with(magic);
    } catch (const InputError&) {
        return false;
    }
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
