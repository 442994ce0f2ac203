#pragma once

#include <cupti_callbacks.h>

#include <set>

#include "core/tracer/block_journal.hpp"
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

/// What a call did to host blocks.
struct BlockEffects {
    bool is_any = false;
    bool pinned = false;
    bool logged_a_release = false;
};

/// Follows every way in which host memory is locked and given back. Any thread may use it.
class LockedMemory {
public:
    LockedMemory(EventLog& log, Notes& notes) : notes_(&notes), journal_(log) {}

    /// The blocks that a call is about to take away. Once it is over, another thread may have been given the
    /// same addresses.
    void find_leaving(MemoryChange change, const void* parameters, std::vector<LockedBlock>& leaving) const;
    /// After a call that worked.
    void follow(MemoryChange change, const CUpti_CallbackData& call, const std::vector<LockedBlock>& leaving,
                BlockEffects& effects);
    void end_context(CUcontext context, events::Correlation call, BlockEffects& effects);

    BlockJournal& journal() { return journal_; }
    [[nodiscard]] const BlockRegistry& blocks() const { return blocks_; }

private:
    /// From cuMemCreate. It lives until it is both released and unmapped.
    struct Physical {
        LockedBlock block;
        int mappings = 0;
        bool is_released = false;
    };

    void pin(LockedBlock block, const CUpti_CallbackData& call, BlockEffects& effects);
    void release(const LockedBlock& block, events::Correlation call, BlockEffects& effects);
    bool add_alias(const CUpti_CallbackData& call);
    void follow_pool(MemoryChange change, const CUpti_CallbackData& call, BlockEffects& effects);
    void follow_physical(MemoryChange change, const CUpti_CallbackData& call, BlockEffects& effects);
    void map(Physical& memory, trace::Address address, Bytes bytes);
    /// Whether a release was logged.
    bool release_if_unused(std::uint32_t block, events::Correlation call);

    Notes* notes_;
    BlockJournal journal_;
    BlockRegistry blocks_;
    std::mutex mutex_;
    std::set<CUmemoryPool> host_pools_;
    std::map<CUmemGenericAllocationHandle, std::uint32_t> handles_;
    std::map<std::uint32_t, Physical> physical_;
};

}  // namespace pinscope::capture
