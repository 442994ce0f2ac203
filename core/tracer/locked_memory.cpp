#include "core/tracer/locked_memory.hpp"

#include "core/tracer/driver_parameters.hpp"

namespace pinscope::capture {
namespace {

using trace::Flavour;

LockedBlock allocated_with_flags(const cuMemHostAlloc_params& call) {
    Flavour flavour = Flavour::pinned;
    if ((call.Flags & unsigned{CU_MEMHOSTALLOC_WRITECOMBINED}) != 0) flavour = Flavour::write_combined;
    if ((call.Flags & unsigned{CU_MEMHOSTALLOC_DEVICEMAP}) != 0) flavour = Flavour::mapped;
    return {
        {.address = address_of(*call.pp), .bytes = {call.bytesize}, .flavour = flavour, .flags = call.Flags},
        true};
}

LockedBlock allocated(const cuMemAllocHost_v2_params& call) {
    return {{.address = address_of(*call.pp), .bytes = {call.bytesize}, .flavour = Flavour::pinned}, true};
}

LockedBlock registered(const cuMemHostRegister_v2_params& call) {
    const bool mapped = (call.Flags & unsigned{CU_MEMHOSTREGISTER_DEVICEMAP}) != 0;
    return {{.address = address_of(call.p),
             .bytes = {call.bytesize},
             .flavour = mapped ? Flavour::mapped : Flavour::registered,
             .flags = call.Flags}};
}

/// By number, since toolkits before 12.2 name only the device: 2 is the host, and 3 and 4 are its NUMA nodes.
bool is_pinned_on_the_host(CUmemAllocationType type, CUmemLocation location) {
    const auto place = static_cast<int>(location.type);
    return type == CU_MEM_ALLOCATION_TYPE_PINNED && place >= 2 && place <= 4;
}

/// Of cuMemGetMemPool and cuMemGetDefaultMemPool, which came with CUDA 13.
struct PoolQuery {
    CUmemoryPool* pool;
    const CUmemLocation* location;
    CUmemAllocationType type;
};

}  // namespace

MemoryChange memory_change_of(std::string_view function) {
    using enum MemoryChange;
    static const std::map<std::string_view, MemoryChange> changes{
        {"cuMemHostAlloc", host_alloc},
        {"cuMemAllocHost", alloc_host},
        {"cuMemHostRegister", host_register},
        {"cuMemHostGetDevicePointer", device_pointer},
        {"cuMemFreeHost", free},
        {"cuMemHostUnregister", free},
        {"cuMemFree", free},
        {"cuMemFreeAsync", free},
        {"cuMemPoolCreate", pool_create},
        {"cuMemGetMemPool", pool_find},
        {"cuMemGetDefaultMemPool", pool_find},
        {"cuMemPoolDestroy", pool_destroy},
        {"cuMemAllocFromPoolAsync", pool_alloc},
        {"cuMemCreate", create},
        {"cuMemMap", map},
        {"cuMemUnmap", unmap},
        {"cuMemRelease", release},
        {"cuMemExportToShareableHandle", share}};
    const auto found = changes.find(function);
    return found != changes.end() ? found->second : none;
}

void LockedMemory::find_leaving(MemoryChange change, const void* parameters,
                                std::vector<LockedBlock>& leaving) const {
    if (change != MemoryChange::free && change != MemoryChange::unmap) return;
    const auto address = as<trace::Address>(parameters);
    const Bytes bytes{change == MemoryChange::unmap ? as<cuMemUnmap_params>(parameters).size : 1};
    if (blocks_.overlapping(address, bytes) == 0) return;
    for (trace::Address next = address; next < address + bytes.count;) {
        const auto block = blocks_.find(next, Bytes{address + bytes.count - next});
        if (!block) break;
        leaving.push_back(*block);
        next = block->address + block->bytes.count;
    }
}

bool LockedMemory::follow(MemoryChange change, const CUpti_CallbackData& call,
                          const std::vector<LockedBlock>& leaving) {
    const void* asked = call.functionParams;
    const events::Correlation correlation{call.correlationId};
    switch (change) {
        using enum MemoryChange;
        case none: return false;
        case host_alloc: pin(allocated_with_flags(as<cuMemHostAlloc_params>(asked)), call); return true;
        case alloc_host: pin(allocated(as<cuMemAllocHost_v2_params>(asked)), call); return true;
        case host_register: pin(registered(as<cuMemHostRegister_v2_params>(asked)), call); return true;
        case device_pointer: return add_alias(call);
        case free:
        case unmap:
            for (const LockedBlock& block : leaving) this->release(block, correlation);
            return !leaving.empty();
        case pool_create:
        case pool_find:
        case pool_destroy:
        case pool_alloc: return follow_pool(change, call);
        default: return follow_physical(change, call);
    }
}

void LockedMemory::pin(LockedBlock block, const CUpti_CallbackData& call) {
    if (block.bytes == 0_B) return;
    block.correlation = events::Correlation{call.correlationId};
    block.block = blocks_.next_number();
    if (!block.outlives_context) block.context = call.context;
    blocks_.add(block);
    log_->add(static_cast<const events::BlockPinned&>(block));
}

void LockedMemory::release(const LockedBlock& block, events::Correlation call) {
    blocks_.remove(block.address, block.block);
    const std::scoped_lock lock(mutex_);
    if (const auto memory = physical_.find(block.block); memory != physical_.end()) {
        --memory->second.mappings;
        return release_if_unused(block.block, call);
    }
    log_->add(events::BlockReleased{.correlation = call, .block = block.block});
}

bool LockedMemory::end_context(CUcontext context, events::Correlation call) {
    auto owned = blocks_.blocks();
    std::erase_if(owned, [&](const LockedBlock& block) { return block.context != context; });
    for (const LockedBlock& block : owned) release(block, call);
    return !owned.empty();
}

// On some systems the GPU has another address for write-combined or registered memory. Asking for it counts
// as a use, since copies through it cannot be placed in the block.
bool LockedMemory::add_alias(const CUpti_CallbackData& call) {
    const auto& asked = as<cuMemHostGetDevicePointer_v2_params>(call.functionParams);
    const trace::Address host = address_of(asked.p);
    auto alias = *asked.pdptr != host ? blocks_.find(host) : std::nullopt;
    if (!alias) return false;
    alias->address += *asked.pdptr - host;
    alias->is_alias = true;
    blocks_.add(*alias);
    log_->add(events::HostPointer{
        .correlation = events::Correlation{call.correlationId}, .block = alias->block, .address = host});
    return true;
}

bool LockedMemory::follow_pool(MemoryChange change, const CUpti_CallbackData& call) {
    const std::scoped_lock lock(mutex_);
    if (change == MemoryChange::pool_create) {
        const auto& asked = as<cuMemPoolCreate_params>(call.functionParams);
        if (is_pinned_on_the_host(asked.poolProps->allocType, asked.poolProps->location))
            host_pools_.insert(*asked.pool);
    } else if (change == MemoryChange::pool_find) {
        const auto& asked = as<PoolQuery>(call.functionParams);
        if (is_pinned_on_the_host(asked.type, *asked.location)) host_pools_.insert(*asked.pool);
    } else if (change == MemoryChange::pool_destroy) {
        host_pools_.erase(as<CUmemoryPool>(call.functionParams));
    } else if (const auto& asked = as<cuMemAllocFromPoolAsync_params>(call.functionParams);
               host_pools_.contains(asked.pool)) {
        pin({{.address = *asked.dptr, .bytes = {asked.bytesize}, .flavour = Flavour::pinned}, false, true},
            call);
        return true;
    }
    return false;
}

bool LockedMemory::follow_physical(MemoryChange change, const CUpti_CallbackData& call) {
    const void* asked = call.functionParams;
    const events::Correlation correlation{call.correlationId};
    const std::scoped_lock lock(mutex_);
    if (change == MemoryChange::create) {
        const auto& made = as<cuMemCreate_params>(asked);
        if (!is_pinned_on_the_host(made.prop->type, made.prop->location)) return false;
        const events::BlockPinned block{.correlation = correlation,
                                        .block = blocks_.next_number(),
                                        .bytes = {made.size},
                                        .flavour = Flavour::pinned};
        handles_[*made.handle] = block.block;
        physical_[block.block] = {.block = {block}};
        log_->add(block);
        return true;
    }
    auto handle = as<CUmemGenericAllocationHandle>(asked);
    if (change == MemoryChange::map) handle = as<cuMemMap_params>(asked).handle;
    if (change == MemoryChange::share) handle = as<cuMemExportToShareableHandle_params>(asked).handle;
    const auto known = handles_.find(handle);
    if (known == handles_.end()) return false;
    const std::uint32_t block = known->second;
    if (change == MemoryChange::map) {
        map(physical_.at(block), as<cuMemMap_params>(asked).ptr, Bytes{as<cuMemMap_params>(asked).size});
    } else if (change == MemoryChange::share) {
        notes_->add(trace::NoteKind::use_unknown,
                    "Pinned memory is shared with another process, whose use of it is not followed.");
    } else {
        handles_.erase(known);
        physical_.at(block).is_released = true;
        release_if_unused(block, correlation);
    }
    return true;
}

void LockedMemory::map(Physical& memory, trace::Address address, Bytes bytes) {
    const bool is_first = memory.block.address == 0;
    const bool has_neighbour = physical_.contains(blocks_.overlapping(address - 1)) ||
                               physical_.contains(blocks_.overlapping(address + bytes.count));
    if (!is_first || has_neighbour) {
        notes_->add(trace::NoteKind::use_unknown,
                    "Memory from cuMemCreate is mapped twice, or joined into a larger array, so which of its "
                    "blocks are used is not known.");
    }
    ++memory.mappings;
    LockedBlock mapped = memory.block;
    mapped.address = address;
    if (is_first) log_->add(static_cast<const events::BlockPinned&>(memory.block = mapped));
    mapped.bytes = bytes;
    blocks_.add(mapped);
}

void LockedMemory::release_if_unused(std::uint32_t block, events::Correlation call) {
    if (!physical_.at(block).is_released || physical_.at(block).mappings > 0) return;
    physical_.erase(block);
    log_->add(events::BlockReleased{.correlation = call, .block = block});
}

}  // namespace pinscope::capture
