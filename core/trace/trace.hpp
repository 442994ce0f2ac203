#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/units.hpp"
#include "core/trace/kinds.hpp"
#include "core/trace/table.hpp"

namespace pinscope::trace {

using Address = std::uint64_t;
using TextId = Id<std::string>;

struct Span {
    Nanos start{};
    Nanos end{};

    [[nodiscard]] Nanos duration() const { return end - start; }
    bool operator==(const Span&) const = default;
};

struct Process {
    std::uint32_t pid = 0;
};

struct Thread {
    Id<Process> process;
    std::uint32_t number = 0;
};

struct Stream {
    Id<Process> process;
    std::uint32_t device = 0;
    std::uint32_t number = 0;
};

/// A driver call, as the CPU spent it.
struct Call {
    Span span;
    TextId name;
    TextId error;  ///< None if the call succeeded.
    Id<Thread> thread;
    CallKind kind = CallKind::other;
};

/// Locked host memory.
struct HostBlock {
    Address address = 0;
    Bytes bytes;
    Flavour flavour = Flavour::unknown;
    std::uint32_t flags = 0;  ///< As passed to the driver.
    Id<Process> process;
    Id<Call> pinned_by;
    Id<Call> released_by;

    [[nodiscard]] bool holds(Address pointer) const { return pointer - address < bytes.count; }
};

/// What a copy call asked for. A failed call has a request and no Copy.
struct CopyRequest {
    Id<Call> call;
    Id<HostBlock> block;  ///< The locked block that either end overlaps.
    Address source = 0;
    Address destination = 0;
    Bytes bytes;
};

/// A copy, as the device ran it.
struct Copy {
    Span span;
    Bytes bytes;
    Id<Call> call;
    Id<CopyRequest> request;
    Id<Stream> stream;
    Direction direction = Direction::unknown;
    HostKind host_kind = HostKind::unknown;
};

struct Launch {
    Span span;
    TextId name;
    Id<Call> call;
    Id<Stream> stream;
};

/// A launch was given a pointer into host memory. Whether the kernel used it is not known.
struct HostPointer {
    Id<Call> call;
    Id<HostBlock> block;
    Address address = 0;
    PointerRoute route = PointerRoute::argument;
};

/// Bytes that crossed PCIe, counted by the GPU for all its users, protocol overhead included.
struct LinkSample {
    Span span;
    Bytes to_device;
    Bytes to_host;
    std::uint32_t device = 0;
};

/// What happened on the CPU and the GPU, on one clock. Copies, launches and samples are in order of start.
struct Trace {
    Table<std::string> texts;
    Table<Process> processes;
    Table<Thread> threads;
    Table<Stream> streams;
    Table<Call> calls;
    Table<HostBlock> blocks;
    Table<CopyRequest> requests;
    std::vector<Copy> copies;
    std::vector<Launch> launches;
    std::vector<HostPointer> host_pointers;  ///< In order of call.
    std::vector<LinkSample> link;
    std::uint64_t lost_records = 0;

    /// Empty for no text.
    [[nodiscard]] std::string_view text(TextId id) const;

    /// From the first call or device activity to the last; none if there was none.
    [[nodiscard]] std::optional<Span> extent() const;

    /// Whether a launch call was given any pointer into host memory.
    [[nodiscard]] bool was_given_host_memory(Id<Call> call) const;
};

}  // namespace pinscope::trace
