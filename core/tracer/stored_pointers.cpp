#include "core/tracer/stored_pointers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/tracer/careful_read.hpp"
#include "core/tracer/driver_queries.hpp"

namespace pinscope::capture {
namespace {

/// Tables of pointers are small; reading more would slow every upload.
constexpr Bytes largest_scanned = 4_KiB;

void add_once(std::vector<events::HostPointer>& found, const events::HostPointer& pointer) {
    if (std::ranges::count(found, pointer.block, &events::HostPointer::block) == 0) found.push_back(pointer);
}

}  // namespace

void StoredPointers::add_global(const Global& global) {
    const std::scoped_lock lock(mutex_);
    globals_by_end_[global.address + global.bytes.count] = global;
}

void StoredPointers::forget(const void* owner) {
    const std::scoped_lock lock(mutex_);
    const auto is_gone = [&](const auto& entry) { return entry.second.owner == owner; };
    std::erase_if(globals_by_end_, is_gone);
    std::erase_if(held_, is_gone);
}

void StoredPointers::scan_upload(const AskedCopy& copy, const BlockRegistry& blocks,
                                 std::vector<events::HostPointer>& found) {
    if (holds_any_.load(std::memory_order_relaxed)) {
        const std::scoped_lock lock(mutex_);
        held_.erase(held_.lower_bound(copy.destination),
                    held_.lower_bound(copy.destination + copy.bytes.count));
    }
    if (copy.bytes > largest_scanned || !copy.is_contiguous() || blocks.is_empty() ||
        copy.bytes.count < sizeof(void*))
        return;
    std::array<char, largest_scanned.count> copied;
    const char* data = std::bit_cast<const char*>(copy.source);
    // Whatever the call says, its source may be managed memory, which the CPU may not touch beside a kernel.
    if (const auto locked = blocks.find(copy.source); !locked) {
        if (!is_pageable(copy.source)) return;
    } else if (locked->is_alias || !locked->is_safe_to_read) {
        if (!read_with_care(copy.source, std::span(copied).first(copy.bytes.count))) return;
        data = copied.data();
    }

    trace::Address word = 0;
    for (std::uint64_t offset = 0; offset + sizeof word <= copy.bytes.count; offset += sizeof word) {
        std::memcpy(&word, data + offset, sizeof word);
        const std::uint32_t block = blocks.overlapping(word);
        if (block == 0) continue;
        const std::scoped_lock lock(mutex_);
        const trace::Address place = copy.destination + offset;
        const auto global = globals_by_end_.upper_bound(place);
        const bool is_global = global != globals_by_end_.end() && global->second.address <= place;
        if (is_global) {
            held_[place] = {.pointer = word, .block = block, .owner = global->second.owner};
            holds_any_ = true;
        }
        add_once(found, {.block = block,
                         .address = word,
                         .route = is_global ? trace::PointerRoute::module_global
                                            : trace::PointerRoute::device_memory});
    }
}

void StoredPointers::add_for_launch(CUfunction function, const BlockRegistry& blocks,
                                    std::vector<events::HostPointer>& found) {
    if (!holds_any_.load(std::memory_order_relaxed)) return;
    const auto owners = owners_of(function);
    const std::scoped_lock lock(mutex_);
    for (const auto& [place, held] : held_) {
        if (std::ranges::count(owners, held.owner) == 0 || blocks.overlapping(held.pointer) != held.block)
            continue;
        add_once(found,
                 {.block = held.block, .address = held.pointer, .route = trace::PointerRoute::module_global});
    }
}

}  // namespace pinscope::capture
