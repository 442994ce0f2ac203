#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "core/cuda/memory.hpp"

namespace pinscope::cuda {

/// Keeps pinned blocks for reuse, because pinning costs far more than a copy. Any thread may use it.
/// It must outlive its leases.
class PinnedPool {
public:
    /// A block on loan. Wait for the copies that use it before letting it go.
    class Lease {
    public:
        [[nodiscard]] HostSpan bytes() const {
            return block_ ? block_->bytes().first(size_.count) : HostSpan();
        }

    private:
        friend class PinnedPool;
        struct GiveBack {
            PinnedPool* pool;
            void operator()(PinnedBuffer* block) const noexcept;
        };
        Lease(PinnedPool& pool, std::unique_ptr<PinnedBuffer> block, Bytes size)
            : block_(block.release(), GiveBack{&pool}), size_(size) {}

        std::unique_ptr<PinnedBuffer, GiveBack> block_;
        Bytes size_;
    };

    /// Reuses an idle block that wastes less than a quarter, or pins a new one.
    Lease take(Bytes size);

    /// Unpins the idle blocks.
    void trim();
    [[nodiscard]] Bytes idle() const;

private:
    std::unique_ptr<PinnedBuffer> take_idle(Bytes size);

    mutable std::mutex mutex_;
    std::multimap<Bytes, std::unique_ptr<PinnedBuffer>> idle_;
};

}  // namespace pinscope::cuda
