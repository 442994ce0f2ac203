#pragma once

#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>

#include "core/base/bytes.hpp"

namespace pinscope::capture {

/// The buffers that CUPTI fills with records. It clears each one on the program's thread, where fresh pages
/// would cost a fault each: so they are small, and are used again. Any thread may use it.
class ActivityBuffers {
public:
    static constexpr Bytes size = 128_KiB;

    /// Never destroyed, since CUPTI may hand one back at the very end.
    static ActivityBuffers& all() {
        static auto* buffers = new ActivityBuffers;
        return *buffers;
    }

    /// Null if there is no memory.
    std::uint8_t* lend() {
        ++lent_;
        const std::scoped_lock lock(mutex_);
        return spare_count_ > 0 ? spare_.at(--spare_count_)
                                : static_cast<std::uint8_t*>(std::malloc(size.count));
    }

    void take_back(std::uint8_t* buffer) {
        const std::scoped_lock lock(mutex_);
        if (buffer != nullptr && spare_count_ < spare_.size()) {
            spare_.at(spare_count_++) = buffer;
        } else {
            std::free(buffer);
        }
        --lent_;
    }

    [[nodiscard]] bool is_any_lent() const { return lent_ > 0; }

private:
    std::mutex mutex_;
    std::array<std::uint8_t*, 64> spare_{};
    std::size_t spare_count_ = 0;
    std::atomic<int> lent_ = 0;
};

}  // namespace pinscope::capture
