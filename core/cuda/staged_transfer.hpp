#pragma once

#include "core/cuda/copy_crew.hpp"
#include "core/cuda/staging_ring.hpp"

struct CUstream_st;

namespace pinscope::cuda {

/// One copy on its way through a ring: the crew moves chunks between the array and the ring, and the GPU
/// moves pieces between the ring and its memory. One thread makes every driver call, on one stream: a stream
/// for each thread costs half the bandwidth in channel switches.
class StagedTransfer {
public:
    struct Ends {
        HostSpan host;  ///< An upload only reads it, and begins to at once.
        DeviceSpan device;
        CUstream_st* stream = nullptr;
        bool is_upload = false;
    };

    /// `threads` may copy, the caller among them.
    StagedTransfer(const Ends& ends, const StagingRing& ring, CopyCrew& crew, int threads);
    StagedTransfer(const StagedTransfer&) = delete;
    StagedTransfer& operator=(const StagedTransfer&) = delete;
    /// After a failure, waits until no thread or GPU copy uses the array or the ring.
    ~StagedTransfer();

    /// Returns when all of them are over. They have one crew.
    static void finish(std::span<StagedTransfer* const> transfers);

    /// Whether several helpers did most of the CPU's part, and none held it up.
    [[nodiscard]] bool was_well_helped() const;

private:
    /// True if anything had moved on.
    bool advance();
    /// 0 if it is better to wait.
    [[nodiscard]] Bytes next_upload() const;
    [[nodiscard]] Bytes next_download() const;
    [[nodiscard]] Bytes largest_next_piece() const;
    void submit(Bytes length);
    [[nodiscard]] bool is_over() const { return std::min(copied_, crossed_) == ends_.device.size; }

    Ends ends_;
    const StagingRing* ring_;
    CopyCrew* crew_;
    int threads_;
    ChunkQueue::Job job_;
    CopyCrew::Queue queue_;
    std::uint64_t callers_chunks_ = 0;
    bool was_held_up_ = false;
    Bytes copied_;
    Bytes submitted_;
    Bytes crossed_;
    std::uint64_t pieces_submitted_ = 0;
    std::uint64_t pieces_crossed_ = 0;
    std::array<Bytes, StagingRing::most_in_flight> piece_ends_{};
};

}  // namespace pinscope::cuda
