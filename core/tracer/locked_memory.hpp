#pragma once

#include <cupti_callbacks.h>

#include <set>

#include "core/tracer/block_registry.hpp"
#include "core/tracer/notes.hpp"

namespace pinscope::capture {

/// What a driver call does to the memory that is locked.
enum class MemoryChange : std::uint8_t {
    none,
    host_alloc,
    alloc_host,
    host_register,
    device_pointer,
    free,
    pool_create,
    pool_find,
    pool_destroy,
    pool_alloc,
    create,
    map,
    unmap,
    release,
    share
};

/// For a driver function's name without its suffixes.
MemoryChange memory_change_of(std::string_view function);

/// Follows every way in which host memory is locked and given back. Any thread may use it.
class LockedMemory {
public:
    LockedMemory(EventLog& log, Notes& notes) : log_(&log), notes_(&notes) {}

    /// The blocks that a call is about to take away. Once it is over, another thread may have been given the
    /// same addresses.
    void find_leaving(MemoryChange change, const void* parameters, std::vector<LockedBlock>& leaving) const;
    /// After a call that worked. False if it had nothing to do with host memory.
    bool follow(MemoryChange change, const CUpti_CallbackData& call, const std::vector<LockedBlock>& leaving);
    /// False if the context had no block.
    bool end_context(CUcontext context, events::Correlation call);

    [[nodiscard]] const BlockRegistry& blocks() const { return blocks_; }

private:
    /// From cuMemCreate. It lives until it is both released and unmapped.
    struct Physical {
        LockedBlock block;
        int mappings = 0;
        bool is_released = false;
    };

    void pin(LockedBlock block, const CUpti_CallbackData& call);
    void release(const LockedBlock& block, events::Correlation call);
    bool add_alias(const CUpti_CallbackData& call);
    bool follow_pool(MemoryChange change, const CUpti_CallbackData& call);
    bool follow_physical(MemoryChange change, const CUpti_CallbackData& call);
    void map(Physical& memory, trace::Address address, Bytes bytes);
    void release_if_unused(std::uint32_t block, events::Correlation call);

    EventLog* log_;
    Notes* notes_;
    BlockRegistry blocks_;
    std::mutex mutex_;
    std::set<CUmemoryPool> host_pools_;
    std::map<CUmemGenericAllocationHandle, std::uint32_t> handles_;
    std::map<std::uint32_t, Physical> physical_;
};

}  // namespace pinscope::capture
