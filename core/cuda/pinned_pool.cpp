#include "core/cuda/pinned_pool.hpp"

#include "core/cuda/error.hpp"

namespace pinscope::cuda {

void PinnedPool::Lease::GiveBack::operator()(PinnedBuffer* block) const noexcept {
    std::unique_ptr<PinnedBuffer> owned(block);
    const Bytes size{owned->bytes().size()};
    const std::scoped_lock lock(pool->mutex_);
    pool->idle_.emplace(size, std::move(owned));
}

std::unique_ptr<PinnedBuffer> PinnedPool::take_idle(Bytes size) {
    const std::scoped_lock lock(mutex_);
    const auto fit = idle_.lower_bound(size);
    if (fit == idle_.end() || fit->first > size + size / 4) return nullptr;
    return std::move(idle_.extract(fit).mapped());
}

PinnedPool::Lease PinnedPool::take(Bytes size) {
    const Bytes whole_pages = round_up(size, 4_KiB);
    if (auto block = take_idle(whole_pages)) return {*this, std::move(block), size};
    try {
        return {*this, std::make_unique<PinnedBuffer>(whole_pages), size};
    } catch (const CudaError& error) {
        if (!error.is_out_of_memory() || idle() == 0_B) throw;
    }
    trim();
    return {*this, std::make_unique<PinnedBuffer>(whole_pages), size};
}

void PinnedPool::trim() {
    const std::scoped_lock lock(mutex_);
    idle_.clear();
}

Bytes PinnedPool::idle() const {
    const std::scoped_lock lock(mutex_);
    Bytes total;
    for (const auto& [size, block] : idle_) total += size;
    return total;
}

}  // namespace pinscope::cuda
