#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/recorder/sink.hpp"
#include "core/recorder/symbols/sample_resolver.hpp"

namespace pinscope::record {

/// Resolves frames and samples as they come, so that a recording that is cut off has its lines, and on a
/// thread of its own, since reading a large library's symbols must not hold up the events. Destroying it
/// finishes the work.
class FrameWorker {
public:
    FrameWorker(Sink& sink, symbols::FrameResolver::Naming naming);

    using Item = std::variant<events::Frame, events::CellText, events::ModuleLoaded, events::RawSample,
                              events::ProcessEnded>;

    void add(std::uint32_t channel, Item item);

private:
    void resolve(std::uint32_t channel, const std::vector<Item>& items);
    void run(const std::stop_token& stop);

    Sink* sink_;
    symbols::FrameResolver resolver_;
    std::map<std::uint32_t, symbols::SampleResolver> samples_;
    std::mutex mutex_;
    std::condition_variable_any has_work_;
    std::map<std::uint32_t, std::vector<Item>> waiting_;
    Bytes waiting_memory_;
    std::jthread thread_;
};

}  // namespace pinscope::record
