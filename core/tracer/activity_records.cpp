#include "core/tracer/activity_records.hpp"

// Newer CUPTIs add fields at the end of a record, so the layouts of 12.0 read every version.
namespace pinscope::capture {
namespace {

using trace::Direction;
using trace::HostKind;

Direction direction_of(std::uint8_t copy_kind) {
    switch (copy_kind) {
        case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
        case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return Direction::h2d;
        case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
        case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return Direction::d2h;
        case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
        case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
        case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
        case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD: return Direction::d2d;
        case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return Direction::h2h;
        case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP: return Direction::p2p;
        default: return Direction::unknown;
    }
}

HostKind kind_of_end(std::uint8_t memory_kind) {
    switch (memory_kind) {
        case CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE: return HostKind::pageable;
        case CUPTI_ACTIVITY_MEMORY_KIND_PINNED: return HostKind::pinned;
        case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED:
        case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC: return HostKind::managed;
        case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE:
        case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC:
        case CUPTI_ACTIVITY_MEMORY_KIND_ARRAY: return HostKind::none;
        default: return HostKind::unknown;
    }
}

template <class Record>
events::DeviceWork work_of(const Record& record) {
    return {.correlation = events::Correlation{record.correlationId},
            .span = {.start = Nanos(record.start), .end = Nanos(record.end)},
            .device = record.deviceId,
            .stream = record.streamId};
}

void add_if_timed(const auto& event, std::uint64_t graph_node, EventLog& log, const auto&... details) {
    auto writer = log.writer();
    if (event.work.span.start > Nanos::zero() && event.work.span.end >= event.work.span.start) {
        writer.add(event);
        (writer.add(details), ...);
        if (graph_node != 0) writer.add(events::FromGraph{graph_node});
    } else {
        writer.add(events::Loss{.records = 1});
    }
}

template <class Record>
void log_copy(const CUpti_Activity& activity, BoostedCopies& boosted, EventLog& log) {
    const auto& record = reinterpret_cast<const Record&>(activity);
    // HostKind runs from the most telling to the least: pageable at either end decides the speed.
    const auto copy =
        boosted.join({.work = work_of(record),
                      .bytes = {record.bytes},
                      .direction = direction_of(record.copyKind),
                      .host_kind = std::min(kind_of_end(record.srcKind), kind_of_end(record.dstKind))});
    if (copy) add_if_timed(*copy, record.graphNodeId, log);
}

void log_memset(const CUpti_Activity& activity, EventLog& log) {
    const auto& record = reinterpret_cast<const CUpti_ActivityMemset4&>(activity);
    add_if_timed(events::Memset{.work = work_of(record), .bytes = {record.bytes}}, 0, log);
}

}  // namespace

void ActivityReader::read_kernel(const CUpti_Activity& activity) {
    const auto& record = reinterpret_cast<const CUpti_ActivityKernel9&>(activity);
    std::uint32_t& name = names_[record.name];
    if (name == 0 && record.name != nullptr) name = log_->number_of(record.name);
    const trace::KernelShape shape{
        .blocks = static_cast<std::uint64_t>(std::int64_t{record.gridX} * record.gridY * record.gridZ),
        .threads = static_cast<std::uint32_t>(record.blockX * record.blockY * record.blockZ),
        .registers = record.registersPerThread,
        .shared_bytes = static_cast<std::uint32_t>(record.staticSharedMemory + record.dynamicSharedMemory)};
    add_if_timed(events::Kernel{.work = work_of(record), .name = name}, record.graphNodeId, *log_,
                 events::KernelShape{shape});
}

void ActivityReader::read(const CUpti_Activity& record) {
    EventLog& log = *log_;
    switch (record.kind) {
        case CUPTI_ACTIVITY_KIND_MEMCPY: log_copy<CUpti_ActivityMemcpy5>(record, *boosted_, log); break;
        case CUPTI_ACTIVITY_KIND_MEMCPY2: log_copy<CUpti_ActivityMemcpyPtoP4>(record, *boosted_, log); break;
        case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: read_kernel(record); break;
        case CUPTI_ACTIVITY_KIND_MEMSET: log_memset(record, log); break;
        default: break;
    }
}

}  // namespace pinscope::capture
