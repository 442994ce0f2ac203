#include "core/tracer/block_registry.hpp"

#include <mutex>

namespace pinscope::capture {

BlockRegistry::BlocksByEnd::const_iterator BlockRegistry::first_overlap(trace::Address address,
                                                                        Bytes bytes) const {
    const auto next = blocks_.upper_bound(address);
    return next != blocks_.end() && next->second.address < address + bytes.count ? next : blocks_.end();
}

void BlockRegistry::note_change() {
    ++generation_;
    lowest_ = blocks_.empty() ? 0 : blocks_.begin()->second.address;
    highest_ = blocks_.empty() ? 0 : blocks_.rbegin()->first;
}

void BlockRegistry::count_regions(const LockedBlock& block, int change) {
    for (trace::Address at = block.address / region.count * region.count;
         at < block.address + block.bytes.count; at += region.count)
        counter_of(at).fetch_add(change, std::memory_order_relaxed);
}

void BlockRegistry::add(const LockedBlock& block) {
    const std::unique_lock lock(mutex_);
    for (auto stale = first_overlap(block.address, block.bytes); stale != blocks_.end();
         stale = first_overlap(block.address, block.bytes)) {
        count_regions(stale->second, -1);
        blocks_.erase(stale);
    }
    count_regions(block, 1);
    if (block.is_alias) aliases_[block.block] = block.address;
    blocks_[block.address + block.bytes.count] = block;
    note_change();
}

void BlockRegistry::remove(trace::Address address, std::uint32_t number) {
    const std::unique_lock lock(mutex_);
    const auto alias = aliases_.extract(number);
    for (const trace::Address place : {address, alias ? alias.mapped() : address}) {
        const auto found = first_overlap(place, 1_B);
        if (found == blocks_.end() || found->second.block != number) continue;
        count_regions(found->second, -1);
        blocks_.erase(found);
    }
    note_change();
}

BlockRegistry::ThreadPart BlockRegistry::search(trace::Address address, Bytes bytes) const {
    const std::shared_lock lock(mutex_);
    const auto found = first_overlap(address, bytes);
    if (found == blocks_.end()) return {};
    const LockedBlock& block = found->second;
    return {.generation = generation_, .address = block.address, .bytes = block.bytes, .block = block.block};
}

std::optional<LockedBlock> BlockRegistry::find(trace::Address address, Bytes bytes) const {
    const std::shared_lock lock(mutex_);
    const auto found = first_overlap(address, bytes);
    return found != blocks_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<LockedBlock> BlockRegistry::blocks() const {
    const std::shared_lock lock(mutex_);
    std::vector<LockedBlock> all;
    for (const auto& [end, block] : blocks_) {
        if (!block.is_alias) all.push_back(block);
    }
    return all;
}

}  // namespace pinscope::capture
