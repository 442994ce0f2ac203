#include "core/cuda/staging_lane.hpp"

#include <algorithm>
#include <cstring>

#include "core/cuda/driver.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace pinscope::cuda {
namespace {

constexpr Bytes chunk_size = 64_KiB;

// The first and last pieces overlap with nothing, so a mid-sized transfer is cut finer than the slots.
constexpr std::uint64_t wanted_pieces = 8;
constexpr Bytes smallest_piece = 256_KiB;

// The GPU reads a line from RAM twice as fast as from the cache of the core that has just written it.
// A longer upload pushes its own lines on to the shared cache, which is quicker still.
constexpr Bytes fits_in_core_caches = 32_MiB;

/// `to` is aligned to a cache line.
void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes) {
    std::size_t done = 0;
#ifdef __SSE2__
    for (; done + 64 <= bytes; done += 64) {
        for (std::size_t part = done; part < done + 64; part += sizeof(__m128i)) {
            _mm_stream_si128(reinterpret_cast<__m128i*>(to + part),
                             _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + part)));
        }
    }
    _mm_sfence();
#endif
    std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace

void StagingLane::begin(const StagedCopier::Upload& upload) {
    require_same_size(upload.source, upload.destination);
    // An upload only reads through this pointer.
    begin(const_cast<std::byte*>(upload.source.data()), upload.destination, upload.stream, true);
}

void StagingLane::begin(const StagedCopier::Download& download) {
    require_same_size(download.destination, download.source);
    begin(download.destination.data(), download.source, download.stream, false);
}

void StagingLane::begin(std::byte* host, DeviceSpan device, const Stream* stream, bool uploading) {
    if (device.size == 0_B) return;
    if (stream == nullptr) throw std::invalid_argument("a staged copy needs a stream");
    if (options_.slots == 0 || options_.slot_size == 0_B ||
        options_.slot_size.count % chunk_size.count != 0) {
        throw std::invalid_argument("a staging ring needs at least one slot, of a multiple of 64 KiB");
    }
    events_.resize(options_.slots);
    if (!ring_) ring_.emplace(options_.ring_size());
    host_ = host;
    device_ = device;
    stream_ = stream;
    uploading_ = uploading;
    piece_size_ = std::min(options_.slot_size,
                           std::max(smallest_piece, round_up(device.size / wanted_pieces, chunk_size)));
    pieces_ = divide_up(device.size.count, piece_size_.count);
    entered_ = handed_on_ = finished_ = 0;
    first_chunk_ = open_chunks_.load();
}

HostSpan StagingLane::slot_of(std::uint64_t piece) const {
    const Bytes length = std::min(piece_size_, device_.size - piece_size_ * piece);
    const Bytes offset = options_.slot_size * (piece % options_.slots);
    return ring_ ? ring_->bytes().subspan(offset.count, length.count) : HostSpan();
}

void StagingLane::open_to_threads(std::uint64_t piece) {
    const std::uint64_t chunks = divide_up(slot_of(piece).size(), chunk_size.count);
    chunks_left_[piece % options_.slots] = chunks;
    open_chunks_ += chunks;
}

void StagingLane::submit(std::uint64_t piece) {
    const HostSpan slot = slot_of(piece);
    const DeviceSpan part = device_.subspan(piece_size_ * piece, {slot.size()});
    if (uploading_) {
        stream_->upload(part, slot);
    } else {
        stream_->download(slot, part);
    }
    stream_->record(events_[piece % options_.slots]);
}

bool StagingLane::threads_are_done(std::uint64_t piece) const {
    return chunks_left_[piece % options_.slots] == 0;
}

bool StagingLane::gpu_is_done(std::uint64_t piece) const {
    return events_[piece % options_.slots].is_reached();
}

void StagingLane::advance() {
    if (uploading_) {
        while (handed_on_ < entered_ && threads_are_done(handed_on_)) submit(handed_on_++);
        while (finished_ < handed_on_ && gpu_is_done(finished_)) ++finished_;
        while (entered_ < std::min(pieces_, finished_ + options_.slots)) open_to_threads(entered_++);
    } else {
        while (handed_on_ < entered_ && gpu_is_done(handed_on_)) open_to_threads(handed_on_++);
        while (finished_ < handed_on_ && threads_are_done(finished_)) ++finished_;
        while (entered_ < std::min(pieces_, finished_ + options_.slots)) submit(entered_++);
    }
}

bool StagingLane::copy_chunk() {
    std::uint64_t chunk = claimed_chunks_.load();
    do {
        if (chunk >= open_chunks_.load()) return false;
    } while (!claimed_chunks_.compare_exchange_weak(chunk, chunk + 1));

    const Bytes offset = chunk_size * (chunk - first_chunk_);
    const std::uint64_t piece = offset.count / piece_size_.count;
    std::byte* in_ring = slot_of(piece).data() + (offset.count % piece_size_.count);
    std::byte* in_array = host_ + offset.count;
    const Bytes length = std::min(chunk_size, device_.size - offset);
    if (!uploading_) {
        std::memcpy(in_array, in_ring, length.count);
    } else if (device_.size <= fits_in_core_caches) {
        copy_past_cache(in_ring, in_array, length.count);
    } else {
        std::memcpy(in_ring, in_array, length.count);
    }
    --chunks_left_[piece % options_.slots];
    return true;
}

void StagingLane::abandon() noexcept {
    if (!is_busy()) return;
    for (const auto& left : chunks_left_) {
        while (left != 0) copy_chunk();
    }
    driver().cuStreamSynchronize(stream_->handle());
    finished_ = handed_on_ = entered_ = pieces_;
}

}  // namespace pinscope::cuda
