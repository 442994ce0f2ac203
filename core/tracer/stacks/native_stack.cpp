#include "core/tracer/stacks/native_stack.hpp"

#include <unwind.h>

#include <algorithm>
#include <bit>

namespace pinscope::capture {
namespace {

constexpr std::size_t most_native_frames = 96;
constexpr std::size_t most_chains_at_a_depth = 32;
constexpr std::size_t most_kept_links = 32768;

/// From the inside out, so that it never reads past a frame that has changed.
__attribute__((no_sanitize("address", "thread"))) bool is_current(const NativeStackReader::Chain& chain) {
    // NOLINTNEXTLINE(readability-use-anyofallof): a lambda would be instrumented.
    for (const auto& link : chain.links) {
        if (*link.place != link.address) return false;
    }
    return true;
}

struct Walk {
    const void* depth;
    NativeStackReader::Chain chain;
};

_Unwind_Reason_Code add_link(_Unwind_Context* context, void* state) {
    auto& [depth, chain] = *static_cast<Walk*>(state);
    // On x86-64 a call leaves its return address just below the caller's stack pointer.
    const auto* place = std::bit_cast<const std::uint64_t*>(_Unwind_GetCFA(context)) - 1;
    const std::uint64_t address = _Unwind_GetIP(context);
    if (address != 0 && place >= depth) {
        chain.links.push_back({.place = place, .address = address});
        chain.hash = mix(chain.hash, address);
    }
    return chain.links.size() < most_native_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

__attribute__((noinline)) const NativeStackReader::Chain& NativeStackReader::read() {
    const void* depth = __builtin_frame_address(0);
    if (depth == last_depth_ && is_current(*last_)) return *last_;
    last_depth_ = nullptr;  // The search may move it, and may throw.
    last_ = &find_or_unwind(depth);
    last_depth_ = depth;
    return *last_;
}

__attribute__((noinline)) const NativeStackReader::Chain& NativeStackReader::find_or_unwind(
    const void* depth) {
    if (kept_links_ > most_kept_links) {
        by_depth_.clear();
        kept_links_ = 0;
    }
    auto& chains = by_depth_[depth];
    if (const auto known = std::ranges::find_if(chains, is_current); known != chains.end()) return *known;

    Walk walk{.depth = depth};
    _Unwind_Backtrace(add_link, &walk);
    kept_links_ += walk.chain.links.size() + 1;
    // Signal frames, and other processors, keep return addresses elsewhere.
    if (!is_current(walk.chain)) return unverifiable_ = std::move(walk.chain);
    if (chains.size() == most_chains_at_a_depth) chains.pop_back();
    return *chains.insert(chains.begin(), std::move(walk.chain));
}

}  // namespace pinscope::capture
