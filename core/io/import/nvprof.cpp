// The databases of nvprof and the Visual Profiler: CUPTI's records as they are, for one process.
#include "core/io/import/importers.hpp"

namespace pinscope::import {
namespace {

using trace::HostKind;
using Names = std::map<std::int64_t, std::string_view>;

/// A call has only its callback's number, counted apart for the two APIs. These are the ones that matter
/// here.
Names runtime_functions() {
    return {{13, "cudaLaunch"},
            {22, "cudaFree"},
            {25, "cudaMallocHost"},
            {26, "cudaFreeHost"},
            {27, "cudaHostAlloc"},
            {31, "cudaMemcpy"},
            {41, "cudaMemcpyAsync"},
            {126, "cudaThreadSynchronize"},
            {131, "cudaStreamSynchronize"},
            {137, "cudaEventSynchronize"},
            {152, "cudaHostRegister"},
            {153, "cudaHostUnregister"},
            {165, "cudaDeviceSynchronize"},
            {197, "cudaStreamAddCallback"},
            {211, "cudaLaunchKernel"},
            {213, "cudaLaunch"},
            {214, "cudaLaunchKernel"},
            {215, "cudaMemcpy"},
            {225, "cudaMemcpyAsync"},
            {239, "cudaStreamSynchronize"},
            {248, "cudaStreamAddCallback"},
            {284, "cudaLaunchHostFunc"},
            {285, "cudaLaunchHostFunc"},
            {310, "cudaGraphInstantiate"},
            {311, "cudaGraphLaunch"},
            {312, "cudaGraphLaunch"},
            {418, "cudaGraphInstantiateWithFlags"},
            {443, "cudaGraphInstantiate"}};
}

Names driver_functions() {
    return {{10, "cuCtxCreate"},
            {17, "cuCtxSynchronize"},
            {18, "cuModuleLoad"},
            {19, "cuModuleLoadData"},
            {20, "cuModuleLoadDataEx"},
            {21, "cuModuleLoadFatBinary"},
            {33, "cuMemFree"},
            {37, "cuMemAllocHost"},
            {38, "cuMemFreeHost"},
            {39, "cuMemHostAlloc"},
            {43, "cuMemcpyHtoD"},
            {45, "cuMemcpyDtoH"},
            {60, "cuMemcpyHtoDAsync"},
            {62, "cuMemcpyDtoHAsync"},
            {121, "cuEventSynchronize"},
            {126, "cuStreamSynchronize"},
            {235, "cuCtxCreate"},
            {245, "cuMemFree"},
            {271, "cuMemHostAlloc"},
            {276, "cuMemcpyHtoD"},
            {277, "cuMemcpyHtoDAsync"},
            {278, "cuMemcpyDtoH"},
            {279, "cuMemcpyDtoHAsync"},
            {294, "cuMemAllocHost"},
            {301, "cuMemHostRegister"},
            {302, "cuMemHostUnregister"},
            {307, "cuLaunchKernel"},
            {346, "cuStreamAddCallback"},
            {379, "cuMemHostRegister"},
            {386, "cuDevicePrimaryCtxRetain"},
            {397, "cuMemcpyHtoD"},
            {398, "cuMemcpyDtoH"},
            {421, "cuMemcpyHtoDAsync"},
            {422, "cuMemcpyDtoHAsync"},
            {437, "cuStreamAddCallback"},
            {440, "cuStreamSynchronize"},
            {442, "cuLaunchKernel"},
            {513, "cuGraphInstantiate"},
            {514, "cuGraphLaunch"},
            {515, "cuGraphLaunch"},
            {527, "cuLaunchHostFunc"},
            {528, "cuLaunchHostFunc"},
            {578, "cuGraphInstantiate"},
            {643, "cuGraphInstantiateWithFlags"},
            {645, "cuCtxCreate"}};
}

HostKind cupti_memory_kind(std::int64_t number) {
    using enum HostKind;
    constexpr std::array by_number{unknown, pageable, pinned, none, none, managed, none, managed};
    return number >= 0 && number < std::ssize(by_number) ? by_number.at(static_cast<std::size_t>(number))
                                                         : unknown;
}

class NvprofReader {
public:
    NvprofReader(Database& database, Assembler& assembler) : database_(&database), assembler_(&assembler) {}

    format::RunDigest read() {
        database_->each("StringTable", {"_id_", "value"},
                        [&](const Database::Row& row) { strings_[row.number(0)] = row.text(1); });
        std::map<std::uint64_t, std::string> gpus;
        database_->each("CUPTI_ACTIVITY_KIND_DEVICE", {"id?", "name?"},
                        [&](const Database::Row& row) { gpus[row.id(0)] = strings_[row.number(1)]; });
        read_device_work();
        read_migrations();
        read_calls("CUPTI_ACTIVITY_KIND_RUNTIME", runtime_functions());
        read_calls("CUPTI_ACTIVITY_KIND_DRIVER", driver_functions());
        return assembler_->end_file(
            [&](std::uint64_t /*process*/, std::uint64_t device) { return gpus[device]; });
    }

private:
    /// `make` also says what kind of call made the work, for calls whose numbers are not listed.
    void read_table(const char* kind, std::vector<std::string> columns, auto make) {
        columns.insert(columns.begin(), {"start", "end", "correlationId", "deviceId", "streamId"});
        database_->each(std::string("CUPTI_ACTIVITY_KIND_") + kind, columns, [&](const Database::Row& row) {
            const auto [work, made_by] = make(row);
            made_by_[row.id(2)] = made_by;
            assembler_->add(work, {.correlation = row.id(2)}, {.device = row.id(3), .stream = row.id(4)});
        });
    }

    void read_device_work() {
        for (const char* table : {"MEMCPY", "MEMCPY2"}) {
            read_table(
                table, {"bytes", "copyKind", "srcKind", "dstKind", "flags?"}, [](const Database::Row& row) {
                    return std::pair(trace::Copy{.span = row.span(0),
                                                 .bytes = {row.id(5)},
                                                 .direction = direction_of(row.number(6)),
                                                 .host_kind = std::min(cupti_memory_kind(row.number(7)),
                                                                       cupti_memory_kind(row.number(8)))},
                                     (row.id(9) & 1U) != 0 ? "MemcpyAsync" : "Memcpy");
                });
        }
        for (const char* table : {"CONCURRENT_KERNEL", "KERNEL"}) {
            read_table(table, {"name"}, [&](const Database::Row& row) {
                return std::pair(
                    trace::Launch{.span = row.span(0), .name = assembler_->text(strings_[row.number(5)])},
                    "Launch");
            });
        }
        read_table("MEMSET", {"bytes"}, [](const Database::Row& row) {
            return std::pair(trace::Memset{.span = row.span(0), .bytes = {row.id(5)}}, "Memset");
        });
    }

    void read_migrations() {
        database_->each(
            "CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER",
            {"start?", "end?", "counterKind", "value", "srcId?", "dstId?"}, [&](const Database::Row& row) {
                const std::map<std::int64_t, trace::Direction> moves{
                    {1, trace::Direction::h2d}, {2, trace::Direction::d2h}, {8, trace::Direction::d2d}};
                const auto move = moves.find(row.number(2));
                if (move == moves.end()) return;
                assembler_->add(trace::Copy{.span = row.span(0),
                                            .bytes = {row.id(3)},
                                            .direction = move->second,
                                            .host_kind = HostKind::managed},
                                {}, {.device = row.id(move->second == trace::Direction::d2h ? 4 : 5)});
            });
    }

    void read_calls(const char* table, const Names& names) {
        database_->each(table, {"start", "end", "correlationId", "cbid", "threadId", "processId"},
                        [&](const Database::Row& row) {
                            const auto listed = names.find(row.number(3));
                            const auto made = made_by_.find(row.id(2));
                            if (listed == names.end() && made == made_by_.end()) return;
                            const std::string_view name =
                                listed != names.end() ? listed->second : made->second;
                            assembler_->trace.processes[assembler_->process(0)].pid =
                                static_cast<std::uint32_t>(row.id(5));
                            assembler_->add(trace::Call{.span = row.span(0),
                                                        .name = assembler_->text(name),
                                                        .thread = assembler_->thread(0, row.id(4)),
                                                        .kind = call_kind_of(name)},
                                            {.correlation = row.id(2)});
                        });
    }

    Database* database_;
    Assembler* assembler_;
    std::unordered_map<std::int64_t, std::string> strings_;
    std::unordered_map<std::uint64_t, std::string_view> made_by_;
};

}  // namespace

bool is_nvprof(Input& input) {
    return input.has_table("StringTable");
}

format::RunDigest read_nvprof(Input& input, Assembler& assembler) {
    auto digest = NvprofReader(*input.database(), assembler).read();
    input.database()->note_losses(assembler, digest);
    return digest;
}

}  // namespace pinscope::import
