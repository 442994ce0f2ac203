#pragma once

#include "core/analysis/graph/dependency_graph.hpp"

// Kernels, waits and device memory, each by line.
namespace pinscope::analysis {

struct KernelRow {
    std::string name;
    std::uint64_t count = 0;
    Nanos time{};
    Nanos longest{};
    std::map<trace::Id<trace::Site>, std::uint64_t> sites{};  ///< Of the launches whose stack was taken.
    std::map<trace::Id<trace::Stack>, std::uint64_t> stacks{};
};

/// A graph's kernel has the stack that captured it, or else the graph's.
trace::Id<trace::Stack> stack_of(const trace::Trace& trace, const trace::Launch& launch);

/// The longest first. With `within`, only those that began in that time.
std::vector<KernelRow> kernels_by_name(const trace::Trace& trace,
                                       std::optional<trace::Span> within = std::nullopt);

/// A call that was held up, and the work that ended last of all that it waited for.
struct Awaited {
    trace::Id<trace::Call> call;
    Task::Kind kind = Task::Kind::kernel;
    std::uint32_t row = 0;
};

/// In order of call.
std::vector<Awaited> awaited_work(const trace::Trace& trace, const DependencyGraph& graph);

struct WaitRow {
    trace::Id<trace::Site> site;  ///< None for the waits whose stack was not taken.
    std::string_view call;
    std::uint64_t count = 0;
    Nanos time{};
    // By the work that ended last of all that a wait covered. The rest found it over already.
    std::uint64_t for_kernels = 0;
    std::uint64_t for_copies = 0;
    bool was_seen_there = false;  ///< Else the line is that of the copy which they follow.
};

struct Ordering {
    std::vector<WaitRow> waits;  ///< The longest first.
    // How often work had to come after that of another stream.
    std::uint64_t by_events = 0;
    std::uint64_t by_default_stream = 0;
};

Ordering ordering_of(const Subject& subject, const DependencyGraph& graph, std::span<const Awaited> awaited);

struct DeviceMemoryRow {
    trace::Id<trace::Site> site;
    trace::Id<trace::Site> freed_at;
    std::uint64_t count = 0;
    std::uint64_t freed = 0;
    Bytes bytes{};
    Nanos time{};  ///< In the calls that allocated and freed it.
};

/// The dearest first.
std::vector<DeviceMemoryRow> device_memory_by_site(const trace::Trace& trace);

}  // namespace pinscope::analysis
