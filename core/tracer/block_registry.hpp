#pragma once

#include <cuda.h>

#include <atomic>
#include <map>
#include <shared_mutex>
#include <vector>

#include "core/io/native/events.hpp"

namespace pinscope::capture {

struct LockedBlock : events::BlockPinned {
    bool is_registered = false;  ///< The program owns the memory, not the driver.

    [[nodiscard]] bool is_quick_to_read() const {
        return is_registered || (flags & unsigned{CU_MEMHOSTALLOC_WRITECOMBINED}) == 0;
    }
};

/// The host blocks that are locked now. Any thread may use it.
class BlockRegistry {
public:
    /// Gives the block its number. Blocks that it overlaps were freed unseen, and are forgotten.
    events::BlockPinned add(LockedBlock block);
    void remove(trace::Address address, std::uint32_t number);

    /// The number of a block that overlaps the range, or 0.
    [[nodiscard]] std::uint32_t overlapping(trace::Address address, Bytes bytes = 1_B) const {
        if (address >= highest_.load(std::memory_order_relaxed)) return 0;
        if (address + bytes.count <= lowest_.load(std::memory_order_relaxed)) return 0;
        return search(address, bytes);
    }

    [[nodiscard]] std::optional<LockedBlock> find(trace::Address address) const;
    [[nodiscard]] bool is_empty() const { return highest_.load(std::memory_order_relaxed) == 0; }
    [[nodiscard]] std::vector<events::BlockPinned> blocks() const;

private:
    using BlocksByEnd = std::map<trace::Address, LockedBlock>;

    [[nodiscard]] std::uint32_t search(trace::Address address, Bytes bytes) const;
    [[nodiscard]] BlocksByEnd::const_iterator first_overlap(trace::Address address, Bytes bytes) const;
    void update_bounds();

    mutable std::shared_mutex mutex_;
    BlocksByEnd blocks_;
    std::uint32_t last_number_ = 0;
    // Most of what a launch passes is no pointer at all: the bounds turn it away without the lock.
    std::atomic<trace::Address> lowest_ = 0;
    std::atomic<trace::Address> highest_ = 0;
};

}  // namespace pinscope::capture
