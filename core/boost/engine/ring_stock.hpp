#pragma once

#include <list>
#include <mutex>

#include "core/cuda/staging_ring.hpp"

namespace pinscope::boost {

/// A process's rings, within its limit of locked memory. Each copy in progress has one to itself, so none
/// ever waits for another. A ring is kept until its context ends, since unlocking waits for the whole GPU.
/// Any thread may use it.
class RingStock {
    struct Held;

public:
    struct GiveBack {
        RingStock* stock;
        Held* held;
        void operator()(const cuda::StagingRing* ring) const;
    };
    using Loan = std::unique_ptr<const cuda::StagingRing, GiveBack>;

    /// So that a process which uses all of its `gpus` has a ring for each.
    RingStock(Bytes most_locked, int gpus);

    /// For a copy of that size in the current context, by so many threads on those cores. Null if there is no
    /// room.
    Loan borrow(unsigned long long context, Bytes copy, int threads, const std::vector<int>& cores);
    [[nodiscard]] Bytes locked() const;

private:
    struct Held {
        explicit Held(unsigned long long owner);

        unsigned long long context;
        cuda::StagingRing ring;
        std::size_t slots = 0;  ///< Those that it has, or is getting.
        Bytes carried;
        bool is_lent = false;
    };

    Held* reserve(unsigned long long context, Bytes copy, int threads);
    [[nodiscard]] std::size_t slots_held() const;

    mutable std::mutex mutex_;
    std::size_t most_slots_;
    std::size_t most_slots_of_a_ring_;
    std::list<Held> rings_;
};

}  // namespace pinscope::boost
