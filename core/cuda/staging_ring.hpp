#pragma once

#include <array>
#include <vector>

#include "core/cuda/memory.hpp"

struct CUevent_st;

namespace pinscope::cuda {

/// Locked slots, and events to follow the pieces that cross from them. It belongs to the context that is
/// current when it first grows, and may outlive it.
///
/// The slots are our own huge pages, registered: that takes half the time of cuMemHostAlloc, and the memory
/// stays valid if another thread ends the context.
class StagingRing {
public:
    static constexpr std::size_t most_in_flight = 32;

    explicit StagingRing(Bytes slot_size) : slot_size_(slot_size) {}
    StagingRing(const StagingRing&) = delete;
    StagingRing& operator=(const StagingRing&) = delete;
    /// Waits for the GPU, unless the ring is lost.
    ~StagingRing();

    /// Puts the new slots in the memory of those cores. If it throws, it keeps the slots that it has.
    void grow_to(std::size_t slots, const std::vector<int>& cores);
    /// Whether its context has ended.
    [[nodiscard]] bool is_lost() const;

    [[nodiscard]] std::span<std::byte* const> slots() const { return slots_; }
    [[nodiscard]] Bytes slot_size() const { return slot_size_; }
    [[nodiscard]] Bytes size() const { return slot_size_ * slots_.size(); }
    [[nodiscard]] CUevent_st* event(std::uint64_t piece) const { return events_[piece % most_in_flight]; }

private:
    struct Unmap {
        std::size_t size;
        void operator()(std::byte* pages) const;
    };
    using Pages = std::unique_ptr<std::byte, Unmap>;

    Bytes slot_size_;
    std::vector<Pages> pages_;
    std::vector<std::byte*> slots_;
    std::array<CUevent_st*, most_in_flight> events_{};
};

}  // namespace pinscope::cuda
