#include "core/cuda/staged_transfer.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/cuda/driver.hpp"

namespace pinscope::cuda {
namespace {

/// Small, since the GPU waits for the slowest thread's chunk.
constexpr Bytes usual_chunk = 32_KiB;
/// Threads that fault in one page table queue for it, so on untouched pages they work further apart.
constexpr Bytes chunk_of_fresh_pages = 256_KiB;
/// Each piece costs the link a few microseconds. The first and the last overlap with nothing.
constexpr Bytes smallest_piece = 256_KiB;
/// One that crosses, and one behind it.
constexpr std::uint64_t keeps_link_busy = 2;
constexpr Bytes work_for_one_thread = 256_KiB;
/// So many outrun the link, whichever way they copy. Fewer must copy in the way that costs them least.
constexpr int plenty_of_threads = 14;
/// What the caches of a few cores hold, and of plenty.
constexpr Bytes few_caches = 8_MiB;
constexpr Bytes all_caches = 32_MiB;

/// By a few pages spread through it.
bool is_untouched(HostSpan array) {
    constexpr std::size_t samples = 3;
    const auto page = static_cast<std::size_t>(getpagesize());
    for (std::size_t sample = 0; sample < samples; ++sample) {
        std::byte* place = array.data() + array.size() / (2 * samples) * (2 * sample + 1);
        unsigned char state = 1;
        mincore(place - std::bit_cast<std::uintptr_t>(place) % page, 1, &state);
        if ((state & 1U) == 0) return true;
    }
    return false;
}

// The GPU reads a line fastest from the shared cache, a fifth more slowly from RAM, and at half the rate from
// the cache of the core that wrote it. A long upload pushes its own lines on to the shared cache.
LineCopy copy_for_upload(Bytes size, int threads) {
    if (threads < plenty_of_threads) return copy_past_cache;
    if (const LineCopy demoting = copy_to_shared_cache()) return demoting;
    return size > all_caches ? copy_cached : copy_past_cache;
}

ChunkQueue::Job job_for(const StagedTransfer::Ends& ends, const StagingRing& ring, int threads) {
    const Bytes size = ends.device.size;
    Bytes chunk = usual_chunk;
    LineCopy copy = copy_cached;
    if (ends.is_upload) {
        copy = copy_for_upload(size, threads);
    } else if (is_untouched(ends.host)) {
        const Bytes share = std::min(size, ring.size() / 2) / static_cast<unsigned>(threads);
        chunk = std::clamp(Bytes{std::bit_floor(share.count)}, usual_chunk, chunk_of_fresh_pages);
    } else if (threads < plenty_of_threads && size > few_caches) {
        copy = copy_past_cache;
    }
    return {.array = ends.host,
            .slots = ring.slots(),
            .slot_size = ring.slot_size(),
            .chunk = {std::gcd(chunk.count, ring.slot_size().count)},
            .is_upload = ends.is_upload,
            .copy = copy};
}

}  // namespace

StagedTransfer::StagedTransfer(const Ends& ends, const StagingRing& ring, CopyCrew& crew, int threads)
    : ends_(ends),
      ring_(&ring),
      crew_(&crew),
      threads_(static_cast<int>(std::min(ends.device.size.count / work_for_one_thread.count + 1,
                                         static_cast<std::uint64_t>(threads)))),
      job_(job_for(ends, ring, threads_)),
      queue_(crew.take_queue()) {
    queue_->begin(job_);
}

StagedTransfer::~StagedTransfer() {
    if (!is_over()) driver().cuStreamSynchronize(ends_.stream);
}

Bytes StagedTransfer::largest_next_piece() const {
    const Bytes slot = ring_->slot_size();
    return std::min(ring_->size() / 2, slot - Bytes{submitted_.count % slot.count});
}

// Whatever is ready goes when the link would run dry. So pieces are small while the threads set the pace, and
// grow when the link does.
Bytes StagedTransfer::next_upload() const {
    const Bytes ready = copied_ - submitted_;
    if (ready >= largest_next_piece()) return largest_next_piece();
    const bool runs_dry = pieces_submitted_ - pieces_crossed_ < keeps_link_busy;
    return copied_ == ends_.device.size || (runs_dry && ready >= smallest_piece) ? ready : 0_B;
}

// Pieces grow from the start and shrink towards the end.
Bytes StagedTransfer::next_download() const {
    const Bytes left = ends_.device.size - submitted_;
    const Bytes wanted = round_up(std::min(submitted_, left / 2) + 1_B, smallest_piece);
    const Bytes length = std::min({wanted, left, largest_next_piece()});
    return submitted_ + length <= copied_ + ring_->size() ? length : 0_B;
}

void StagedTransfer::submit(Bytes length) {
    const CUdeviceptr device = ends_.device.address + submitted_.count;
    if (ends_.is_upload) {
        PINSCOPE_CALL(cuMemcpyHtoDAsync, device, job_.in_ring(submitted_), length.count, ends_.stream);
    } else {
        PINSCOPE_CALL(cuMemcpyDtoHAsync, job_.in_ring(submitted_), device, length.count, ends_.stream);
    }
    PINSCOPE_CALL(cuEventRecord, ring_->event(pieces_submitted_), ends_.stream);
    piece_ends_[pieces_submitted_++ % piece_ends_.size()] = submitted_ += length;
}

bool StagedTransfer::advance() {
    const Bytes before = copied_ + crossed_;
    copied_ = queue_->copied();
    while (pieces_submitted_ - pieces_crossed_ < piece_ends_.size()) {
        const Bytes length = ends_.is_upload ? next_upload() : next_download();
        if (length == 0_B) break;
        submit(length);
        if (pieces_submitted_ - pieces_crossed_ >= keeps_link_busy) break;
    }
    while (pieces_crossed_ < pieces_submitted_) {
        const CUresult result = driver().cuEventQuery(ring_->event(pieces_crossed_));
        if (result == CUDA_ERROR_NOT_READY) break;
        check(result, "cuEventQuery");
        crossed_ = piece_ends_[pieces_crossed_++ % piece_ends_.size()];
    }
    queue_->open_up_to(ends_.is_upload ? crossed_ + ring_->size() : crossed_);
    return copied_ + crossed_ != before;
}

bool StagedTransfer::was_well_helped() const {
    constexpr unsigned several = 4;
    return threads_ >= int{several} && job_.chunk * callers_chunks_ <= ends_.device.size / (several - 1) &&
           !was_held_up_;
}

void StagedTransfer::finish(std::span<StagedTransfer* const> transfers) {
    using Clock = std::chrono::steady_clock;
    // A helper that has lost its core in the middle of a chunk can then have ours.
    constexpr auto stall = std::chrono::microseconds(500);
    // No page fault takes so long.
    constexpr auto lost_core = std::chrono::microseconds(1500);
    constexpr auto nap = std::chrono::microseconds(20);

    int threads = 0;
    for (StagedTransfer* transfer : transfers) {
        transfer->advance();
        threads = std::max(threads, transfer->threads_);
    }
    if (threads > 1) transfers.front()->crew_->call(threads - 1);
    for (auto last_move = Clock::now(); !std::ranges::all_of(transfers, &StagedTransfer::is_over);) {
        bool has_moved = false;
        bool waits_for_helper = false;
        for (StagedTransfer* transfer : transfers) {
            has_moved |= transfer->advance();
            if (transfer->queue_->copy_chunk()) {
                ++transfer->callers_chunks_;
                has_moved = true;
            }
            waits_for_helper |= transfer->queue_->has_unfinished();
        }
        if (has_moved) {
            last_move = Clock::now();
        } else if (waits_for_helper && Clock::now() - last_move > stall) {
            std::this_thread::sleep_for(nap);
            for (StagedTransfer* transfer : transfers)
                transfer->was_held_up_ |= Clock::now() - last_move > lost_core;
        }
    }
}

}  // namespace pinscope::cuda
