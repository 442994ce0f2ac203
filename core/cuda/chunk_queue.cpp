#include "core/cuda/chunk_queue.hpp"

#include <algorithm>
#include <thread>

namespace pinscope::cuda {

void ChunkQueue::begin(const Job& job) {
    job_ = job;
    first_ = finished_;
}

void ChunkQueue::open_up_to(Bytes offset) {
    const std::uint64_t chunks = offset.count >= job_.array.size()
                                     ? divide_up(job_.array.size(), job_.chunk.count)
                                     : offset.count / job_.chunk.count;
    const std::uint64_t end = std::min(first_ + chunks, finished_ + most_open);
    if (end > opened_.load(std::memory_order_relaxed)) opened_.store(end, std::memory_order_release);
}

Bytes ChunkQueue::copied() {
    while (done_[finished_ % most_open].load(std::memory_order_acquire) == finished_ + 1) ++finished_;
    return std::min(job_.chunk * (finished_ - first_), Bytes{job_.array.size()});
}

void ChunkQueue::drain() {
    for (copied(); has_unfinished(); copied()) {
        if (!copy_chunk()) std::this_thread::yield();
    }
}

bool ChunkQueue::copy_chunk() {
    std::uint64_t chunk = claimed_.load(std::memory_order_relaxed);
    do {
        if (chunk >= opened_.load(std::memory_order_acquire)) return false;
    } while (!claimed_.compare_exchange_weak(chunk, chunk + 1, std::memory_order_relaxed));

    const Bytes offset = job_.chunk * (chunk - first_);
    const std::size_t length = std::min(job_.chunk.count, job_.array.size() - offset.count);
    std::byte* in_array = job_.array.data() + offset.count;
    std::byte* in_ring = job_.in_ring(offset);
    job_.is_upload ? job_.copy(in_ring, in_array, length) : job_.copy(in_array, in_ring, length);
    done_[chunk % most_open].store(chunk + 1, std::memory_order_release);
    return true;
}

}  // namespace pinscope::cuda
