#pragma once

#include <array>
#include <atomic>
#include <span>

#include "core/base/bytes.hpp"
#include "core/cuda/line_copy.hpp"

namespace pinscope::cuda {

/// The CPU's half of a staged transfer: chunks to copy between an array and a ring. One thread, its owner,
/// opens them in order and learns how far they are done. Any thread may copy one.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): what threads write has cache lines of its own.
class ChunkQueue {
public:
    struct Job {
        std::span<std::byte> array;
        std::span<std::byte* const> slots;
        Bytes slot_size;
        Bytes chunk;  ///< Divides a slot.
        bool is_upload = false;
        LineCopy copy = nullptr;

        /// Where the ring holds that byte of the array.
        [[nodiscard]] std::byte* in_ring(Bytes offset) const {
            return slots[offset.count / slot_size.count % slots.size()] + offset.count % slot_size.count;
        }
    };

    /// The last job must have been drained.
    void begin(const Job& job);
    /// Opens the chunks that end by this offset.
    void open_up_to(Bytes offset);
    /// All before this offset has been copied.
    Bytes copied();
    /// Whether a chunk that was opened is not known to be done.
    [[nodiscard]] bool has_unfinished() const { return finished_ < opened_.load(std::memory_order_relaxed); }
    /// Returns once no thread uses the array or the ring.
    void drain();

    /// False if none was open. For any thread.
    bool copy_chunk();

private:
    static constexpr std::size_t most_open = 2048;

    Job job_;
    // Numbers run on from one job to the next, so a thread that is late cannot claim a stale chunk.
    std::uint64_t first_ = 0;
    alignas(128) std::uint64_t finished_ = 0;
    alignas(128) std::atomic<std::uint64_t> claimed_ = 0;
    alignas(128) std::atomic<std::uint64_t> opened_ = 0;
    /// One more than the number of the last chunk that was done in each place.
    alignas(128) std::array<std::atomic<std::uint64_t>, most_open> done_{};
};

}  // namespace pinscope::cuda
