#include "tests/fuzz/read_anything.hpp"

#include "core/analysis/breakdown.hpp"
#include "core/analysis/timeline/search.hpp"
#include "core/base/file.hpp"
#include "core/io/import/open.hpp"
#include "core/io/native/recording_chunks.hpp"
#include "core/report/report.hpp"

namespace pinscope::fuzz {
namespace {

std::string as_file(std::string_view input) {
    if (input.starts_with(as_events)) {
        return format::file_header() +
               encode(format::to_chunk(format::RecordingStart{.deep = true, .reads_arguments = true})) +
               encode(format::events_chunk(1, std::string(input.substr(1)))) +
               encode(format::to_chunk(format::RecordingEnd{.exit_code = 0}));
    }
    if (!input.starts_with(as_chunks)) return std::string(input);
    constexpr std::string_view separator = "\xFF\xFE\xFD";
    std::string file = format::file_header();
    for (input.remove_prefix(1); input.size() >= 4;) {
        const auto chunk = input.substr(0, input.find(separator, 4));
        file +=
            format::encode({.tag = std::string(chunk.substr(0, 4)), .payload = std::string(chunk.substr(4))});
        input.remove_prefix(std::min(input.size(), chunk.size() + separator.size()));
    }
    return file;
}

}  // namespace

bool read_anything(std::string_view input) {
    const File file = File::in_memory(as_file(input));
    try {
        const auto analysed =
            analysis::analyse(import::open({"/proc/self/fd/" + std::to_string(file.descriptor())}));
        for (const auto& format : report::formats()) {
            if (format.name != "pdf") format.render(analysed);
        }
        if (analysed.recording) {
            const analysis::Timeline timeline(
                std::make_shared<const analysis::RecordingAnalysis>(*analysed.recording));
            const analysis::Matches matches(timeline, analysis::search(timeline, nullptr, "a"));
            analysis::break_down(*analysed.recording, timeline.opening_view());
        }
        return true;
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace pinscope::fuzz
