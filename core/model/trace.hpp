#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/units.hpp"
#include "core/model/kinds.hpp"
#include "core/model/stacks.hpp"
#include "core/model/table.hpp"

namespace pinscope::trace {

using Address = std::uint64_t;
using TextId = Id<std::string>;

struct Span {
    Nanos start{};
    Nanos end{};

    [[nodiscard]] Nanos duration() const { return end - start; }
    [[nodiscard]] Nanos overlap(Span other) const {
        return std::max(std::min(end, other.end) - std::max(start, other.start), Nanos::zero());
    }
    bool operator==(const Span&) const = default;
};

/// Adds a span to some that are apart and in order, of which none starts later.
inline void append_merged(std::vector<Span>& apart, Span span) {
    if (apart.empty() || apart.back().end < span.start) apart.push_back(span);
    apart.back().end = std::max(apart.back().end, span.end);
}

struct Process {
    std::uint32_t pid = 0;
    std::optional<std::uint32_t> rank{};
    std::string host{};
    std::string program{};
    std::optional<int> exit_code{};  ///< Known if it called exit().
    bool has_ended = false;          ///< It handed over what it had before it ended.
    bool lost_work = false;
    std::optional<Nanos> tracer_time{};  ///< That its threads spent in the tracer's callbacks.
    Nanos guard_time{};                  ///< That they spent on guarding downloads' targets.

    [[nodiscard]] bool is_complete() const { return has_ended && !lost_work; }
    /// "rank 1 (pid 4242)".
    [[nodiscard]] std::string label() const;
};

struct Thread {
    Id<Process> process;
    std::uint32_t number = 0;
};

/// All but the first are of one multiprocessor. 0 if unknown.
struct GpuSize {
    std::uint32_t multiprocessors = 0;
    std::uint32_t threads = 0;
    std::uint32_t registers = 0;
    std::uint32_t shared_bytes = 0;
};

/// One card, whatever number each process has for it.
struct Gpu {
    std::string name{};  ///< Empty if unknown.
    GpuSize size{};
};

struct Stream {
    Id<Process> process;
    std::uint32_t device = 0;  ///< As its process counts them.
    std::uint32_t number = 0;
    Id<Gpu> gpu{};
    std::uint32_t context = 0;  ///< 0 if unknown.
    StreamKind kind = StreamKind::unknown;
};

/// A driver call, as the CPU spent it.
struct Call {
    Span span;
    TextId name;
    TextId error;  ///< None if the call succeeded.
    Id<Thread> thread;
    Id<Stack> stack;
    CallKind kind = CallKind::other;
    bool is_outside = false;  ///< Of every stretch: it is kept only for the block that it pinned or released.
    bool is_boosted = false;  ///< Its copy went through boost's threads and ring, not the driver's buffer.
};

/// What a wait, a poll, an event's record, a stream's wait, a graph's launch or a host callback acts on.
struct CallTarget {
    Id<Call> call;
    Id<Stream> stream{};
    Id<Call> event{};           ///< The event's last record before the call; none if that was not seen.
    std::uint32_t context = 0;  ///< Of a call that waits for all its streams.
};

struct DeviceBlock {
    Address address = 0;
    Bytes bytes;
    Id<Call> allocated_by{};  ///< None, with no size, if that was outside every stretch.
    Id<Call> freed_by{};
};

/// Of a 2D or 3D copy. The pitch of a CUDA array is 0.
struct CopyShape {
    Bytes width;
    std::uint64_t height = 0;
    std::uint64_t depth = 0;
    Bytes source_pitch;
    Bytes destination_pitch;

    /// Otherwise it is a flat copy by another name.
    [[nodiscard]] bool has_gaps() const { return source_pitch > width || destination_pitch > width; }
    auto operator<=>(const CopyShape&) const = default;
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
    Bytes reach;  ///< From the host end's first byte to its last: more than `bytes` if it has gaps.
    std::uint32_t page_faults = 0;  ///< Of the calling thread, during a large pageable copy.
    Id<CopyShape> shape{};
};

/// A copy, as the device ran it.
struct Copy {
    Span span;
    Bytes bytes;
    Id<Call> call;
    Id<CopyRequest> request;  ///< For a graph's copy, that of the call which put it in the graph.
    Id<Stream> stream;
    Direction direction = Direction::unknown;
    HostKind host_kind = HostKind::unknown;
    bool is_sized = true;  ///< An imported trace may lack the bytes.
};

struct KernelShape {
    std::uint64_t blocks = 0;
    std::uint32_t threads = 0;       ///< Of a block.
    std::uint32_t registers = 0;     ///< Of a thread.
    std::uint32_t shared_bytes = 0;  ///< Of a block.

    auto operator<=>(const KernelShape&) const = default;
};

struct Launch {
    Span span;
    TextId name;
    Id<Call> call;
    Id<Call> origin;  ///< The call that gave it its arguments: `call`, or the one that put it in a graph.
    Id<Stream> stream;
    Id<KernelShape> shape{};
};

struct Memset {
    Span span;
    Bytes bytes;
    Id<Call> call;
    Id<Stream> stream;
};

/// An NVTX range, or an operator or annotation of an imported trace.
struct Range {
    Span span;
    TextId name;
    Id<Thread> thread;
};

/// Time that the tracer took for itself on one of the program's threads.
struct Pause {
    Span span;
    Id<Thread> thread;
};

/// Where a thread was while it made no CUDA call.
struct HostSample {
    Span span;
    Id<Thread> thread;
    Id<Stack> stack;
};

/// A time in which a process was being recorded.
struct Stretch {
    Span span;
    Id<Process> process;
};

/// Host data's hashes, piece by piece. The last piece may be shorter.
struct ChunkHashes {
    Bytes chunk;
    std::vector<std::uint32_t> hashes{};

    /// The share of the pieces that `other` has too, in the same place; none if it is cut up in another way.
    [[nodiscard]] std::optional<double> share_equal_to(const ChunkHashes& other) const {
        if (chunk != other.chunk || hashes.size() != other.hashes.size() || hashes.empty())
            return std::nullopt;
        return std::inner_product(hashes.begin(), hashes.end(), other.hashes.begin(), 0.0, std::plus(),
                                  std::equal_to()) /
               static_cast<double>(hashes.size());
    }
};

/// Equal hashes mean equal host data, within one process.
struct Fingerprint {
    Nanos time{};
    Nanos end{};  ///< Of the reading.
    std::uint64_t hash = 0;
    Address address = 0;
    Bytes bytes;
    Id<Call> call;  ///< The copy's.
    Moment moment = Moment::queued;
    Id<ChunkHashes> chunks{};  ///< Of an upload that is large enough to have several.
};

/// What a sample of an upload's values, taken in short runs, was like. The counts are 0 if nothing narrower
/// holds them.
struct SampledValues {
    WideType wide = WideType::float32;
    NarrowType narrow = NarrowType::none;
    std::uint32_t count = 0;
    std::uint32_t distinct = 0;
    std::uint32_t commonest = 0;       ///< How often the commonest value came.
    std::uint32_t distinct_pairs = 0;  ///< Of a value and the next.
    std::uint32_t evenly_spaced = 0;   ///< Values that lie midway between their two neighbours.
};

struct ValueSurvey {
    Id<Call> call;  ///< The upload's.
    Address address = 0;
    SampledValues values;
};

/// The CPU's first touch of an asynchronous download's target, before any wait had covered the download.
struct EarlyTouch {
    Nanos time{};
    Id<Call> call;  ///< The download's.
    Address address = 0;
    Id<Thread> thread;
    Id<Stack> stack;
    Access access = Access::read;
    bool is_inferred = false;  ///< Its thread has no Python, so those frames are the downloading thread's.
};

/// A launch was given a pointer into host memory, or a copy stored one on the device.
/// Whether a kernel used it is not known.
struct HostPointer {
    Id<Call> call;
    Id<HostBlock> block;
    Address address = 0;
    PointerRoute route = PointerRoute::argument;
};

/// A kernel's pass over a smaller host block is lost in the time of its launch.
inline constexpr Bytes sizeable_mapping = 1_MiB;

/// Bytes that crossed PCIe, counted by the GPU for all its users, protocol overhead included.
struct LinkSample {
    Span span;
    Bytes to_device;
    Bytes to_host;
    std::uint32_t device = 0;  ///< As the sampler counts them.
    Id<Gpu> gpu{};
};

/// From the tracer, the launcher or an importer.
struct Note {
    std::string id;  ///< Stays the same when the text is reworded.
    std::string text;
    NoteKind kind = NoteKind::remark;

    bool operator==(const Note&) const = default;
};

/// Keeps equal rows in their order, and costs one pass if all are in order already.
void sort_by(auto&& rows, auto key) {
    if (!std::ranges::is_sorted(rows, {}, key)) std::ranges::stable_sort(rows, {}, key);
}

/// Of rows in order of start, those that start within the span; with none, all.
template <class Row>
std::span<const Row> starting_in(const std::vector<Row>& rows, std::optional<Span> span) {
    if (!span) return rows;
    const auto start = [](const Row& row) { return row.span.start; };
    const auto first = std::ranges::lower_bound(rows, span->start, {}, start);
    return {first, std::ranges::upper_bound(first, rows.end(), span->end, {}, start)};
}

/// What happened on the CPU and the GPU, on one clock. Device work, ranges and samples are in order of start.
struct Trace {
    Table<std::string> texts;
    Table<Process> processes;
    Table<Thread> threads;
    Table<Gpu> gpus;
    Table<Stream> streams;
    Table<Call> calls;
    Table<HostBlock> blocks;
    Table<CopyRequest> requests;
    std::vector<Copy> copies;
    std::vector<Launch> launches;
    std::vector<HostPointer> host_pointers;  ///< In order of call.
    std::vector<LinkSample> link;
    /// Some milliseconds each, from when the program first had sizeable host memory for its kernels.
    std::vector<LinkSample> coarse_link;
    std::vector<Memset> memsets;
    std::vector<Range> ranges;
    std::vector<Pause> pauses;
    std::vector<Fingerprint> fingerprints;  ///< In order of time.
    Table<ChunkHashes> chunk_hashes;
    std::vector<ValueSurvey> surveys;       ///< In order of call.
    std::vector<EarlyTouch> early_touches;  ///< In order of time.
    Table<CopyShape> shapes;
    Table<KernelShape> kernel_shapes;
    std::vector<CallTarget> targets;  ///< In order of call.
    std::vector<DeviceBlock> device_blocks;
    std::vector<HostSample> samples;
    std::vector<Stretch> stretches;  ///< None if the whole run was recorded.
    Code code;
    std::vector<Note> notes;
    std::uint64_t lost_records = 0;
    bool times_copies = true;  ///< Otherwise a copy is an instant, as its call returned.

    /// Empty for no text.
    [[nodiscard]] std::string_view text(TextId id) const;

    /// Unless it is there already.
    void add_note(Note note);
    [[nodiscard]] bool has_note(NoteKind kind) const;
    /// The names of the GPUs that did any work; first, the one that copied most to and from the host.
    [[nodiscard]] std::vector<std::string> gpus_used() const;

    /// From the first call or device activity to the last; none if there was none.
    [[nodiscard]] std::optional<Span> extent() const;

    [[nodiscard]] Id<Process> process_of(const Call& call) const { return threads[call.thread].process; }
    /// None if the call, its stack or the user's line in it is unknown.
    [[nodiscard]] Id<Stack> stack_of(Id<Call> call) const { return call ? calls[call].stack : Id<Stack>{}; }
    [[nodiscard]] Id<Site> site_of(Id<Call> call) const { return code.site_of(stack_of(call)); }
    [[nodiscard]] bool was_boosted(const Copy& copy) const {
        return copy.call && calls[copy.call].is_boosted;
    }
    /// Puts the rows that are kept by time in that order.
    void sort();
    [[nodiscard]] const CallTarget* target_of(Id<Call> call) const;
    /// How much of its GPU a kernel could fill, by threads, registers or shared memory, up to 1.
    [[nodiscard]] std::optional<double> gpu_share_of(const Launch& launch) const;
    /// Whether a launch call was given any pointer into host memory.
    [[nodiscard]] bool was_given_host_memory(Id<Call> call) const;
    /// The pointers into host memory that its kernel was given.
    [[nodiscard]] std::span<const HostPointer> pointers_of(const Launch& launch) const;
};

}  // namespace pinscope::trace
