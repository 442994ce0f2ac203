#include "core/recorder/frame_worker.hpp"

#include "core/io/native/recording_chunks.hpp"

namespace pinscope::record {

FrameWorker::FrameWorker(RecordingFiles& files, std::optional<std::filesystem::path> private_base)
    : files_(&files),
      resolver_(std::move(private_base)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void FrameWorker::add(std::uint32_t channel, const events::Frame& frame) {
    const std::scoped_lock lock(mutex_);
    waiting_[channel].push_back(frame);
    has_work_.notify_one();
}

void FrameWorker::run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (has_work_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
        const auto batches = std::exchange(waiting_, {});
        lock.unlock();
        for (const auto& [channel, frames] : batches) {
            events::Encoder resolved;
            for (const auto& frame : frames) resolver_.resolve(frame, resolved);
            files_->append(format::events_chunk(channel, resolved.take()));
        }
        lock.lock();
    }
}

}  // namespace pinscope::record
