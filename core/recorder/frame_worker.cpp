#include "core/recorder/frame_worker.hpp"

#include "core/base/overloaded.hpp"
#include "core/io/native/recording_chunks.hpp"

namespace pinscope::record {

FrameWorker::FrameWorker(Sink& sink, symbols::FrameResolver::Naming naming)
    : sink_(&sink),
      resolver_(std::move(naming)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void FrameWorker::add(std::uint32_t channel, Item item) {
    // While a large library's symbols are read, later samples keep only their Python frames.
    constexpr Bytes most_waiting = 256_MiB;
    const std::scoped_lock lock(mutex_);
    if (auto* sample = std::get_if<events::RawSample>(&item)) {
        waiting_memory_ += Bytes{sample->memory.size()};
        if (waiting_memory_ > most_waiting) *sample = {sample->span, sample->thread, sample->python};
    }
    waiting_[channel].push_back(std::move(item));
    has_work_.notify_one();
}

void FrameWorker::resolve(std::uint32_t channel, const std::vector<Item>& items) {
    events::Encoder resolved;
    const auto samples = [&]() -> auto& { return samples_.try_emplace(channel, resolver_).first->second; };
    for (const Item& item : items) {
        std::visit(Overloaded{[&](const events::ModuleLoaded& module) { samples().add(module); },
                              [&](const events::RawSample& sample) { samples().resolve(sample, resolved); },
                              [&](const events::ProcessEnded& /*end*/) { samples_.erase(channel); },
                              [&](const auto& code) { resolver_.resolve(code, resolved); }},
                   item);
    }
    if (resolved.size() > 0) sink_->append(format::events_chunk(channel, resolved.take()));
}

void FrameWorker::run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (has_work_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
        const auto batches = std::exchange(waiting_, {});
        waiting_memory_ = 0_B;
        lock.unlock();
        for (const auto& [channel, items] : batches) resolve(channel, items);
        lock.lock();
    }
}

}  // namespace pinscope::record
