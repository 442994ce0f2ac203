#include "core/boost/engine/ring_stock.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/cuda/staged_copier.hpp"

namespace pinscope::boost {
namespace {

constexpr cuda::StagingOptions full_ring;
/// A slot takes over a millisecond to lock. Staging this much has saved more, so a short program loses
/// nothing.
constexpr Bytes earns_a_slot = 32_MiB;

}  // namespace

RingStock::Held::Held(unsigned long long owner) : context(owner), ring(full_ring.slot_size) {}

RingStock::RingStock(Bytes most_locked, int gpus)
    : most_slots_(most_locked.count / full_ring.slot_size.count),
      most_slots_of_a_ring_(std::clamp<std::size_t>(most_slots_ / static_cast<std::size_t>(std::max(gpus, 1)),
                                                    1, full_ring.slots)) {}

std::size_t RingStock::slots_held() const {
    std::size_t slots = 0;
    for (const Held& held : rings_) slots += held.slots;
    return slots;
}

Bytes RingStock::locked() const {
    const std::scoped_lock lock(mutex_);
    return full_ring.slot_size * slots_held();
}

RingStock::Held* RingStock::reserve(unsigned long long context, Bytes copy, int threads) {
    const std::scoped_lock lock(mutex_);
    auto held = std::ranges::find_if(
        rings_, [&](const Held& other) { return other.context == context && !other.is_lent; });
    if (held == rings_.end()) {
        rings_.remove_if([](const Held& other) { return !other.is_lent && other.ring.is_lost(); });
        if (slots_held() >= most_slots_) return nullptr;
        held = rings_.emplace(rings_.end(), context);
    }
    held->is_lent = true;
    held->carried += copy;
    // Few threads never get ahead of the link, so they have no use for more.
    const std::size_t earned = std::min({divide_up(held->carried.count, earns_a_slot.count),
                                         most_slots_of_a_ring_, static_cast<std::size_t>(threads)});
    held->slots =
        std::clamp(earned, held->slots, held->slots + (most_slots_ - std::min(most_slots_, slots_held())));
    return &*held;
}

RingStock::Loan RingStock::borrow(unsigned long long context, Bytes copy, int threads,
                                  const std::vector<int>& cores) {
    Held* held = reserve(context, copy, threads);
    if (held == nullptr) return {};
    try {
        held->ring.grow_to(held->slots, cores);
    } catch (const std::exception&) {
        // Asking again would cost every later copy a millisecond.
        const std::scoped_lock lock(mutex_);
        held->slots = held->ring.slots().size();
        most_slots_ = slots_held();
        if (held->slots == 0) {
            rings_.remove_if([&](const Held& other) { return &other == held; });
            return {};
        }
    }
    return {&held->ring, {this, held}};
}

void RingStock::GiveBack::operator()(const cuda::StagingRing* /*ring*/) const {
    const std::scoped_lock lock(stock->mutex_);
    held->is_lent = false;
}

}  // namespace pinscope::boost
