// Nsight Systems' SQLite export. A table with no rows may be absent.
#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/io/import/importers.hpp"
#include "core/model/ownership.hpp"

namespace pinscope::import {
namespace {

using trace::HostKind;
using Row = Database::Row;

/// A global id holds the process above its 24 bits for the thread.
constexpr unsigned thread_bits = 24;
constexpr std::uint64_t id_mask = (1U << thread_bits) - 1;

HostKind nsys_memory_kind(std::int64_t number) {
    using enum HostKind;
    constexpr std::array by_number{pageable, pinned, none, none, managed, none, managed};
    return number >= 0 && number < std::ssize(by_number) ? by_number.at(static_cast<std::size_t>(number))
                                                         : unknown;
}

class NsysReader {
public:
    NsysReader(Database& database, Assembler& assembler) : database_(&database), assembler_(&assembler) {}

    format::RunDigest read() {
        database_->each("StringIds", {"id", "value"},
                        [&](const Row& row) { strings_[row.number(0)] = row.text(1); });
        read_gpus();
        read_warnings();
        read_stacks();
        read_calls();
        read_device_work();
        constexpr std::array<std::int64_t, 4> range_types{59, 60, 70, 71};
        database_->each(
            "NVTX_EVENTS", {"start", "end", "eventType", "text?", "textId?", "globalTid"},
            [&](const Row& row) {
                if (row.number(1) == 0 || row.number(0) < 0 ||
                    std::ranges::count(range_types, row.number(2)) == 0)
                    return;
                assembler_->add(trace::Range{
                    .span = row.span(0),
                    .name = assembler_->text(row.text(3).empty() ? string(row.number(4)) : row.text(3)),
                    .thread = thread(row.id(5))});
            });
        Nanos began{};
        database_->each("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs?"},
                        [&](const Row& row) { began = Nanos(row.number(0)); });
        return assembler_->end_file(
            [&](std::uint64_t process, std::uint64_t device) { return gpu_name(process, device); }, began);
    }

private:
    [[nodiscard]] std::string_view string(std::int64_t id) const {
        const auto found = strings_.find(id);
        return found != strings_.end() ? std::string_view(found->second) : std::string_view();
    }

    trace::Id<trace::Thread> thread(std::uint64_t global) {
        return assembler_->thread(global >> thread_bits, global & id_mask);
    }

    void read_gpus() {
        database_->each("TARGET_INFO_GPU", {"id?", "name?", "cuDevice?"}, [&](const Row& row) {
            gpus_[row.id(0)] = row.text(1);
            if (!row.text(2).empty()) gpu_of_device_[row.id(2)] = row.id(0);
        });
        database_->each("TARGET_INFO_CUDA_DEVICE", {"gpuId?", "cudaId?", "pid?"}, [&](const Row& row) {
            if (!row.text(0).empty()) gpu_in_process_[{row.id(2), row.id(1)}] = row.id(0);
        });
    }

    /// Records count devices as their process does, which may see only some of them.
    std::string gpu_name(std::uint64_t process, std::uint64_t device) {
        const auto own = gpu_in_process_.find({process & id_mask, device});
        if (own != gpu_in_process_.end()) return gpus_[own->second];
        return gpus_[gpu_of_device_.try_emplace(device, device).first->second];
    }

    // Most sessions have some, such as for a process that never used CUDA, so they do not make a trace
    // incomplete.
    void read_warnings() {
        constexpr std::int64_t warning = 2;
        constexpr std::int64_t error = 3;
        constexpr std::size_t most_shown = 5;
        std::set<std::string> shown;
        database_->each("DIAGNOSTIC_EVENT", {"severity?", "text?"}, [&](const Row& row) {
            const std::string text(trim(row.text(1)).substr(0, 400));
            const bool is_about_cuda =
                contains(text, "CUDA") || contains(text, "CUPTI") || contains(text, "event");
            if ((row.number(0) == warning || row.number(0) == error) && is_about_cuda &&
                shown.size() < most_shown)
                shown.insert(text);
        });
        for (const auto& text : shown)
            assembler_->trace.add_note({.id = "profiler-warning", .text = "Nsight Systems warned: " + text});
    }

    void read_stacks() {
        std::map<std::int64_t, std::map<std::int64_t, trace::Id<trace::Frame>>> chains;
        database_->each("CUDA_CALLCHAINS", {"id", "stackDepth", "symbol", "module"}, [&](const Row& row) {
            trace::Frame frame{.function = std::string(string(row.number(2))),
                               .module = std::string(string(row.number(3)))};
            if (frame.module.empty()) frame.module = "?";
            frame.owner = trace::owner_of_native_code(frame.module, "");
            const bool is_named = !frame.function.empty() && !frame.function.starts_with("0x") &&
                                  !frame.function.starts_with("cuda") && !frame.function.starts_with('_');
            if (frame.owner == trace::Owner::user && !is_named) frame.owner = trace::Owner::system;
            if (frame.owner != trace::Owner::driver)
                chains[row.number(0)][row.number(1)] = assembler_->frame(std::move(frame));
        });
        for (const auto& [id, by_depth] : chains) {
            std::vector<trace::Id<trace::Frame>> frames;
            frames.reserve(by_depth.size());
            for (const auto& [depth, frame] : by_depth) frames.push_back(frame);
            stacks_[id] = assembler_->stack(frames);
        }
    }

    void read_calls() {
        std::unordered_map<std::int64_t, std::pair<trace::TextId, trace::CallKind>> functions;
        database_->each(
            "CUPTI_ACTIVITY_KIND_RUNTIME",
            {"start", "end", "globalTid", "correlationId", "nameId", "returnValue?", "callchainId?"},
            [&](const Row& row) {
                const auto [function, is_new] = functions.try_emplace(row.number(4));
                if (is_new) {
                    const auto name = string(row.number(4)).substr(0, string(row.number(4)).find('_'));
                    function->second = {assembler_->text(name), call_kind_of(name)};
                }
                const auto [name, kind] = function->second;
                if (kind == trace::CallKind::other) return;
                const auto stack = stacks_.find(row.number(6));
                assembler_->add(
                    trace::Call{.span = row.span(0),
                                .name = name,
                                .error = row.number(5) != 0
                                             ? assembler_->text("error " + std::to_string(row.number(5)))
                                             : trace::TextId{},
                                .thread = thread(row.id(2)),
                                .stack = stack != stacks_.end() ? stack->second : trace::Id<trace::Stack>{},
                                .kind = kind},
                    {.process = row.id(2) >> thread_bits, .correlation = row.id(3)});
            });
    }

    void read_device_work() {
        const auto read_table = [&](const char* kind, std::vector<std::string> columns, auto make) {
            columns.insert(columns.begin(),
                           {"start", "end", "globalPid", "correlationId", "deviceId", "streamId"});
            database_->each(std::string("CUPTI_ACTIVITY_KIND_") + kind, columns, [&](const Row& row) {
                assembler_->add(make(row), {.process = row.id(2) >> thread_bits, .correlation = row.id(3)},
                                {.device = row.id(4), .stream = row.id(5)});
            });
        };
        read_table("MEMCPY", {"bytes", "copyKind", "srcKind", "dstKind"}, [](const Row& row) {
            const bool is_migration = row.number(7) >= 11 && row.number(7) <= 13;
            return trace::Copy{.span = row.span(0),
                               .bytes = {row.id(6)},
                               .direction = direction_of(row.number(7)),
                               .host_kind = is_migration ? HostKind::managed
                                                         : std::min(nsys_memory_kind(row.number(8)),
                                                                    nsys_memory_kind(row.number(9)))};
        });
        read_table("KERNEL", {"shortName?"}, [&](const Row& row) {
            return trace::Launch{.span = row.span(0), .name = assembler_->text(string(row.number(6)))};
        });
        bool has_whole_graphs = false;
        read_table("GRAPH_TRACE", {"graphId?"}, [&](const Row& row) {
            has_whole_graphs = true;
            return trace::Launch{.span = row.span(0),
                                 .name = assembler_->text(fmt::format("CUDA graph {}", row.id(6)))};
        });
        if (has_whole_graphs) {
            assembler_->trace.add_note({.id = "whole-graphs",
                                        .text = "Each launch of a CUDA graph counts as one kernel, and "
                                                "copies inside it are not in this trace. "
                                                "To see them, run nsys with --cuda-graph-trace=node."});
        }
        read_table("MEMSET", {"bytes"},
                   [](const Row& row) { return trace::Memset{.span = row.span(0), .bytes = {row.id(6)}}; });
    }

    Database* database_;
    Assembler* assembler_;
    std::unordered_map<std::int64_t, std::string> strings_;
    std::unordered_map<std::int64_t, trace::Id<trace::Stack>> stacks_;
    std::map<std::uint64_t, std::string> gpus_;
    std::map<std::uint64_t, std::uint64_t> gpu_of_device_;
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> gpu_in_process_;
};

}  // namespace

bool is_nsys(Input& input) {
    return input.has_table("StringIds");
}

format::RunDigest read_nsys(Input& input, Assembler& assembler) {
    auto digest = NsysReader(*input.database(), assembler).read();
    input.database()->note_losses(assembler, digest);
    return digest;
}

}  // namespace pinscope::import
