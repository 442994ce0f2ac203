#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "core/cuda/staged_copier.hpp"

namespace pinscope::cuda {

/// One direction of a StagedCopier: a ring of slots, each passing through the CPU's copy and the GPU's.
/// One thread makes every driver call, on one stream: a stream for each thread costs half the bandwidth
/// in channel switches. Any thread may do the CPU's part, a small chunk at a time.
class StagingLane {
public:
    explicit StagingLane(const StagingOptions& options) : options_(options), chunks_left_(options.slots) {}

    void begin(const StagedCopier::Upload& upload);
    void begin(const StagedCopier::Download& download);

    /// Moves pieces on to their next stage. For the thread that began the transfer.
    void advance();
    [[nodiscard]] bool is_busy() const { return finished_ < pieces_; }

    /// Copies one chunk, if any is ready. For any thread.
    bool copy_chunk();

    /// After a failure: returns once no thread or GPU copy uses the caller's memory or the ring.
    void abandon() noexcept;

private:
    void begin(std::byte* host, DeviceSpan device, const Stream* stream, bool uploading);
    [[nodiscard]] HostSpan slot_of(std::uint64_t piece) const;
    void open_to_threads(std::uint64_t piece);
    void submit(std::uint64_t piece);
    [[nodiscard]] bool threads_are_done(std::uint64_t piece) const;
    [[nodiscard]] bool gpu_is_done(std::uint64_t piece) const;

    StagingOptions options_;
    std::optional<PinnedBuffer> ring_;
    std::vector<Event> events_;

    std::byte* host_ = nullptr;
    DeviceSpan device_;
    const Stream* stream_ = nullptr;
    bool uploading_ = false;
    Bytes piece_size_;
    std::uint64_t pieces_ = 0;
    std::uint64_t entered_ = 0;
    std::uint64_t handed_on_ = 0;
    std::uint64_t finished_ = 0;

    // Chunk numbers run on from one transfer to the next, so a thread that is late cannot claim a stale one.
    std::uint64_t first_chunk_ = 0;
    alignas(64) std::atomic<std::uint64_t> claimed_chunks_ = 0;
    std::atomic<std::uint64_t> open_chunks_ = 0;
    std::vector<std::atomic<std::uint64_t>> chunks_left_;
};

}  // namespace pinscope::cuda
