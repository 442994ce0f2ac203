#pragma once

#include <cuda.h>

#include <array>
#include <atomic>
#include <map>
#include <shared_mutex>
#include <vector>

#include "core/io/native/events.hpp"

namespace pinscope::capture {

struct LockedBlock : events::BlockPinned {
    /// The driver keeps it readable until it is freed. The program may unmap what it registered, and memory
    /// from a pool or cuMemCreate need never be open to the CPU.
    bool is_safe_to_read = false;
    bool outlives_context = false;
    bool is_alias = false;        ///< The GPU's own address for the block.
    CUcontext context = nullptr;  ///< Whose end frees it, if any.

    [[nodiscard]] bool is_quick_to_read() const {
        return !is_safe_to_read || (flags & unsigned{CU_MEMHOSTALLOC_WRITECOMBINED}) == 0;
    }
};

/// The host blocks that are locked now. Any thread may use it.
class BlockRegistry {
public:
    /// The block that a thread found last.
    struct ThreadPart {
        std::uint64_t generation = 0;
        trace::Address address = 0;
        Bytes bytes;
        std::uint32_t block = 0;
    };

    std::uint32_t next_number() { return ++last_number_; }
    /// Blocks that it overlaps were freed unseen, and are forgotten.
    void add(const LockedBlock& block);
    /// With its alias.
    void remove(trace::Address address, std::uint32_t number);

    /// The number of a block that overlaps the range, or 0.
    [[nodiscard]] std::uint32_t overlapping(trace::Address address, Bytes bytes = 1_B) const {
        return may_overlap(address, bytes) ? search(address, bytes).block : 0;
    }
    /// The same, and with no lock if it begins in that thread's last block.
    [[nodiscard]] std::uint32_t overlapping(trace::Address address, Bytes bytes, ThreadPart& last) const {
        if (bytes > 0_B && address - last.address < last.bytes.count && last.generation == generation_)
            return last.block;
        return may_overlap(address, bytes) ? (last = search(address, bytes)).block : 0;
    }

    [[nodiscard]] std::optional<LockedBlock> find(trace::Address address, Bytes bytes = 1_B) const;
    /// Every block lies from the first to before the second.
    [[nodiscard]] std::pair<trace::Address, trace::Address> bounds() const {
        return {lowest_.load(std::memory_order_relaxed), highest_.load(std::memory_order_relaxed)};
    }
    [[nodiscard]] bool is_empty() const { return highest_.load(std::memory_order_relaxed) == 0; }
    [[nodiscard]] std::vector<LockedBlock> blocks() const;

    /// Takes no lock, so it is safe in a signal handler.
    [[nodiscard]] bool may_overlap(trace::Address address, Bytes bytes) const {
        if (address >= highest_.load(std::memory_order_relaxed)) return false;
        if (address + bytes.count <= lowest_.load(std::memory_order_relaxed)) return false;
        const bool is_in_one_region = address % region.count + bytes.count <= region.count;
        return !is_in_one_region || counter_of(address).load(std::memory_order_relaxed) != 0;
    }

private:
    using BlocksByEnd = std::map<trace::Address, LockedBlock>;

    [[nodiscard]] ThreadPart search(trace::Address address, Bytes bytes) const;
    [[nodiscard]] BlocksByEnd::const_iterator first_overlap(trace::Address address, Bytes bytes) const;
    void note_change();
    void count_regions(const LockedBlock& block, int change);
    [[nodiscard]] std::atomic<std::int32_t>& counter_of(trace::Address address) const {
        return blocks_in_region_[address / region.count % blocks_in_region_.size()];
    }

    /// The driver gives out device memory in such steps, so a region seldom holds both kinds.
    static constexpr Bytes region = 2_MiB;

    mutable std::shared_mutex mutex_;
    BlocksByEnd blocks_;
    std::map<std::uint32_t, trace::Address> aliases_;
    std::atomic<std::uint32_t> last_number_ = 0;
    std::atomic<std::uint64_t> generation_ = 0;
    // Most of what a launch passes is no pointer at all: the bounds turn it away without the lock.
    std::atomic<trace::Address> lowest_ = 0;
    std::atomic<trace::Address> highest_ = 0;
    // Device pointers lie within those bounds, and this turns nearly all of them away. Regions share
    // counters.
    mutable std::array<std::atomic<std::int32_t>, 32768> blocks_in_region_{};
};

}  // namespace pinscope::capture
