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

void LockedMemory::follow(MemoryChange change, const CUpti_CallbackData& call,
                          const std::vector<LockedBlock>& leaving, BlockEffects& effects) {
    const void* asked = call.functionParams;
    switch (change) {
        using enum MemoryChange;
        case none: return;
        case host_alloc: return pin(allocated_with_flags(as<cuMemHostAlloc_params>(asked)), call, effects);
        case alloc_host: return pin(allocated(as<cuMemAllocHost_v2_params>(asked)), call, effects);
        case host_register: return pin(registered(as<cuMemHostRegister_v2_params>(asked)), call, effects);
        case device_pointer: effects.is_any = add_alias(call); return;
        case free:
        case unmap:
            for (const LockedBlock& block : leaving)
                this->release(block, events::Correlation{call.correlationId}, effects);
            return;
        case pool_create:
        case pool_find:
        case pool_destroy:
        case pool_alloc: return follow_pool(change, call, effects);
        default: return follow_physical(change, call, effects);
    }
}

void LockedMemory::pin(LockedBlock block, const CUpti_CallbackData& call, BlockEffects& effects) {
    effects.is_any = true;
    if (block.bytes == 0_B) return;
    effects.pinned = true;
    block.correlation = events::Correlation{call.correlationId};
    block.block = blocks_.next_number();
    if (!block.outlives_context) block.context = call.context;
    blocks_.add(block);
    journal_.add(block);
}

void LockedMemory::release(const LockedBlock& block, events::Correlation call, BlockEffects& effects) {
    effects.is_any = true;
    blocks_.remove(block.address, block.block);
    const std::scoped_lock lock(mutex_);
    const auto memory = physical_.find(block.block);
    if (memory != physical_.end()) --memory->second.mappings;
    if (memory != physical_.end()
            ? release_if_unused(block.block, call)
            : journal_.add(events::BlockReleased{.correlation = call, .block = block.block}))
        effects.logged_a_release = true;
}

void LockedMemory::end_context(CUcontext context, events::Correlation call, BlockEffects& effects) {
    for (const LockedBlock& block : blocks_.blocks()) {
        if (block.context == context) release(block, call, effects);
    }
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
    journal_.add(events::HostPointer{
        .correlation = events::Correlation{call.correlationId}, .block = alias->block, .address = host});
    return true;
}

void LockedMemory::follow_pool(MemoryChange change, const CUpti_CallbackData& call, BlockEffects& effects) {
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
            call, effects);
    }
}

void LockedMemory::follow_physical(MemoryChange change, const CUpti_CallbackData& call,
                                   BlockEffects& effects) {
    const void* asked = call.functionParams;
    const events::Correlation correlation{call.correlationId};
    const std::scoped_lock lock(mutex_);
    if (change == MemoryChange::create) {
        const auto& made = as<cuMemCreate_params>(asked);
        if (!is_pinned_on_the_host(made.prop->type, made.prop->location)) return;
        const events::BlockPinned block{.correlation = correlation,
                                        .block = blocks_.next_number(),
                                        .bytes = {made.size},
                                        .flavour = Flavour::pinned};
        handles_[*made.handle] = block.block;
        physical_[block.block] = {.block = {block}};
        journal_.add(block);
        effects.is_any = effects.pinned = true;
        return;
    }
    auto handle = as<CUmemGenericAllocationHandle>(asked);
    if (change == MemoryChange::map) handle = as<cuMemMap_params>(asked).handle;
    if (change == MemoryChange::share) handle = as<cuMemExportToShareableHandle_params>(asked).handle;
    const auto known = handles_.find(handle);
    if (known == handles_.end()) return;
    effects.is_any = true;
    const std::uint32_t block = known->second;
    if (change == MemoryChange::map) {
        map(physical_.at(block), as<cuMemMap_params>(asked).ptr, Bytes{as<cuMemMap_params>(asked).size});
    } else if (change == MemoryChange::share) {
        notes_->add({"pinned-shared",
                     "Pinned memory is shared with another process, whose use of it is not followed.",
                     trace::NoteKind::use_unknown});
    } else {
        handles_.erase(known);
        physical_.at(block).is_released = true;
        effects.logged_a_release = release_if_unused(block, correlation);
    }
}

void LockedMemory::map(Physical& memory, trace::Address address, Bytes bytes) {
    const bool is_first = memory.block.address == 0;
    const bool has_neighbour = physical_.contains(blocks_.overlapping(address - 1)) ||
                               physical_.contains(blocks_.overlapping(address + bytes.count));
    if (!is_first || has_neighbour) {
        notes_->add(
            {"pinned-joined",
             "Memory from cuMemCreate is mapped twice, or joined into a larger array, so which of its "
             "blocks are used is not known.",
             trace::NoteKind::use_unknown});
    }
    ++memory.mappings;
    LockedBlock mapped = memory.block;
    mapped.address = address;
    if (is_first) journal_.add(memory.block = mapped);
    mapped.bytes = bytes;
    blocks_.add(mapped);
}

bool LockedMemory::release_if_unused(std::uint32_t block, events::Correlation call) {
    if (!physical_.at(block).is_released || physical_.at(block).mappings > 0) return false;
    physical_.erase(block);
    return journal_.add(events::BlockReleased{.correlation = call, .block = block});
}

}  // namespace pinscope::capture
