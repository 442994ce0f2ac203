#pragma once

#include <condition_variable>
#include <thread>

#include "core/recorder/recording_files.hpp"
#include "core/recorder/symbols/sample_resolver.hpp"

namespace pinscope::record {

/// Resolves frames and samples as they come, so that a recording that is cut off has its lines, and on a
/// thread of its own, since reading a large library's symbols must not hold up the events. Destroying it
/// finishes the work.
class FrameWorker {
public:
    FrameWorker(RecordingFiles& files, std::optional<std::filesystem::path> private_base);

    using Item = std::variant<events::Frame, events::CellText, events::ModuleLoaded, events::RawSample,
                              events::ProcessEnded>;

    void add(std::uint32_t channel, Item item);

private:
    void resolve(std::uint32_t channel, const std::vector<Item>& items);
    void run(const std::stop_token& stop);

    RecordingFiles* files_;
    symbols::FrameResolver resolver_;
    std::map<std::uint32_t, symbols::SampleResolver> samples_;
    std::mutex mutex_;
    std::condition_variable_any has_work_;
    std::map<std::uint32_t, std::vector<Item>> waiting_;
    Bytes waiting_memory_;
    std::jthread thread_;
};

}  // namespace pinscope::record
