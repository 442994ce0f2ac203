#pragma once

#include <string>
#include <variant>

#include "core/model/trace.hpp"

// What a traced process reports, in the order and the numbers that it has to hand. Texts and blocks are
// numbered by the process from 1, and 0 means none; a number may be used before it is defined.
// Each fields() is the event's layout in a file, for both writing and reading.
namespace pinscope::events {

/// CUPTI's number for a driver call, which the device's records repeat.
enum class Correlation : std::uint32_t { none = 0 };

struct Text {
    std::uint32_t number = 0;
    std::string text;

    static void fields(auto& self, auto& codec) { codec(self.number, self.text); }
};

struct Call {
    Correlation correlation{};
    trace::Span span;
    trace::CallKind kind{};
    std::uint32_t thread = 0;
    std::uint32_t name = 0;
    std::uint32_t error = 0;

    static void fields(auto& self, auto& codec) {
        codec(self.correlation, self.kind, self.thread, self.name, self.error, self.span);
    }
};

struct CopyRequest {
    Correlation correlation{};
    trace::Address source = 0;
    trace::Address destination = 0;
    Bytes bytes;
    std::uint32_t block = 0;

    static void fields(auto& self, auto& codec) {
        codec(self.correlation, self.source, self.destination, self.bytes, self.block);
    }
};

/// Where and when the device did a piece of work.
struct DeviceWork {
    Correlation correlation{};
    trace::Span span;
    std::uint32_t device = 0;
    std::uint32_t stream = 0;

    static void fields(auto& self, auto& codec) {
        codec(self.correlation, self.device, self.stream, self.span);
    }
};

struct Copy {
    DeviceWork work;
    Bytes bytes;
    trace::Direction direction{};
    trace::HostKind host_kind{};

    static void fields(auto& self, auto& codec) {
        codec(self.bytes, self.direction, self.host_kind, self.work);
    }
};

struct Kernel {
    DeviceWork work;
    std::uint32_t name = 0;

    static void fields(auto& self, auto& codec) { codec(self.name, self.work); }
};

struct BlockPinned {
    Correlation correlation{};
    std::uint32_t block = 0;
    trace::Address address = 0;
    Bytes bytes;
    trace::Flavour flavour{};
    std::uint32_t flags = 0;

    static void fields(auto& self, auto& codec) {
        codec(self.correlation, self.block, self.address, self.bytes, self.flavour, self.flags);
    }
};

struct BlockReleased {
    Correlation correlation{};
    std::uint32_t block = 0;

    static void fields(auto& self, auto& codec) { codec(self.correlation, self.block); }
};

struct HostPointer {
    Correlation correlation{};
    std::uint32_t block = 0;
    trace::Address address = 0;
    trace::PointerRoute route{};

    static void fields(auto& self, auto& codec) {
        codec(self.correlation, self.block, self.address, self.route);
    }
};

struct LinkSample {
    trace::LinkSample sample;

    static void fields(auto& self, auto& codec) {
        codec(self.sample.device, self.sample.span, self.sample.to_device, self.sample.to_host);
    }
};

struct Loss {
    std::uint64_t records = 0;

    static void fields(auto& self, auto& codec) { codec(self.records); }
};

/// Starts a run of events whose differences count from zero again, so that runs can be joined end to end.
struct Restart {
    static void fields(auto& /*self*/, auto& /*codec*/) {}
};

// The next three add to the event before them, so that the usual event does not pay for what it lacks.

/// After a Call.
struct CallStack {
    std::uint32_t stack = 0;
    static void fields(auto& self, auto& codec) { codec(self.stack); }
};

/// After a CopyRequest.
struct CopyDetail {
    Bytes reach;
    std::uint32_t page_faults = 0;
    static void fields(auto& self, auto& codec) { codec(self.reach, self.page_faults); }
};

/// After a Copy or a Kernel.
struct FromGraph {
    std::uint64_t node = 0;
    static void fields(auto& self, auto& codec) { codec(self.node); }
};

/// A call made a graph's node or changed it: by its own arguments, or to be as `original` is then.
struct GraphNode {
    Correlation correlation{};
    std::uint64_t node = 0;
    std::uint64_t original = 0;
    static void fields(auto& self, auto& codec) { codec(self.correlation, self.node, self.original); }
};

struct Memset {
    DeviceWork work;
    Bytes bytes;
    static void fields(auto& self, auto& codec) { codec(self.bytes, self.work); }
};

struct Range {
    trace::Span span;
    std::uint32_t thread = 0;
    std::uint32_t name = 0;
    static void fields(auto& self, auto& codec) { codec(self.thread, self.name, self.span); }
};

struct Pause {
    trace::Span span;
    std::uint32_t thread = 0;
    static void fields(auto& self, auto& codec) { codec(self.thread, self.span); }
};

struct Fingerprint {
    Correlation correlation{};
    trace::Span span;
    trace::Address address = 0;
    Bytes bytes;
    trace::Moment moment{};
    std::uint64_t hash = 0;
    static void fields(auto& self, auto& codec) {
        codec(self.correlation, self.moment, self.address, self.bytes, self.span, self.hash);
    }
};

/// The tracer gives a native frame its module and offset alone, and the launcher adds the rest.
/// Inlined functions repeat a number, innermost first.
struct Frame {
    std::uint32_t number = 0;
    trace::Frame frame;
    static void fields(auto& self, auto& codec) {
        auto& it = self.frame;
        codec(self.number, it.owner, it.function, it.file, it.line, it.module, it.offset);
    }
};

/// Frames' numbers, innermost first.
struct Stack {
    std::uint32_t number = 0;
    std::vector<std::uint32_t> native;
    std::vector<std::uint32_t> python;
    static void fields(auto& self, auto& codec) { codec(self.number, self.native, self.python); }
};

struct SourceLine {
    std::string file;
    std::uint32_t line = 0;
    std::string text;
    static void fields(auto& self, auto& codec) { codec(self.file, self.line, self.text); }
};

struct ProcessBegan {
    std::uint32_t pid = 0;
    std::uint32_t rank_plus_one = 0;
    std::string host;
    std::string program;
    static void fields(auto& self, auto& codec) {
        codec(self.pid, self.rank_plus_one, self.host, self.program);
    }
};

/// The process has handed over all that it had.
struct ProcessEnded {
    static void fields(auto& /*self*/, auto& /*codec*/) {}
};

/// Only in version 1.
struct PlainNote {
    std::string text;
    static void fields(auto& self, auto& codec) { codec(self.text); }
};

/// Only in files that do not say what they show.
struct UnnamedNote {
    trace::NoteKind kind{};
    std::string text;
    static void fields(auto& self, auto& codec) { codec(self.kind, self.text); }
};

/// Which card a device's number stands for, in this process or in the link's sampler.
struct Gpu {
    std::uint32_t device = 0;
    std::string name;
    std::string pci_address;
    static void fields(auto& self, auto& codec) { codec(self.device, self.name, self.pci_address); }
};

struct ProcessExited {
    std::uint32_t code = 0;
    static void fields(auto& self, auto& codec) { codec(self.code); }
};

/// For the launcher alone, which never stores it: see DeviceView.
struct DevicesVisible {
    std::string assignments;
    static void fields(auto& self, auto& codec) { codec(self.assignments); }
};

struct Note : trace::Note {
    static void fields(auto& self, auto& codec) { codec(self.id, self.kind, self.text); }
};

struct StreamMade {
    std::uint32_t device = 0;
    std::uint32_t stream = 0;
    std::uint32_t context = 0;
    trace::StreamKind kind{};
    static void fields(auto& self, auto& codec) { codec(self.device, self.stream, self.context, self.kind); }
};

/// After a Call. What it does not act on is 0.
struct CallTarget {
    std::uint32_t device = 0;
    std::uint32_t stream = 0;
    std::uint64_t event = 0;  ///< The program's handle.
    std::uint32_t context = 0;
    static void fields(auto& self, auto& codec) { codec(self.device, self.stream, self.event, self.context); }
};

/// After a Call that allocates it or, with no size, frees it.
struct DeviceMemory {
    trace::Address address = 0;
    Bytes bytes;
    static void fields(auto& self, auto& codec) { codec(self.address, self.bytes); }
};

/// After a Call on a thread that Python did not start, once for each thread that may have caused it.
struct CallCause {
    std::uint32_t thread = 0;
    std::uint32_t stack = 0;
    trace::CauseKind kind{};
    static void fields(auto& self, auto& codec) { codec(self.thread, self.stack, self.kind); }
};

/// After a CopyRequest.
struct CopyShape {
    trace::CopyShape shape;
    static void fields(auto& self, auto& codec) {
        auto& it = self.shape;
        codec(it.width, it.height, it.depth, it.source_pitch, it.destination_pitch);
    }
};

/// The chunks of the data that has this hash: all of them, or those that differ from the data with the hash
/// `base`, which are at `places`.
struct ChunkHashes {
    std::uint64_t hash = 0;
    std::uint64_t base = 0;
    Bytes chunk;
    std::vector<std::uint32_t> places{};
    std::vector<std::uint32_t> hashes{};
    static void fields(auto& self, auto& codec) {
        codec(self.hash, self.base, self.chunk, self.places, self.hashes);
    }
};

struct HostSample {
    trace::Span span;
    std::uint32_t thread = 0;
    std::uint32_t stack = 0;
    static void fields(auto& self, auto& codec) { codec(self.thread, self.stack, self.span); }
};

/// Told again, with a later end, for as long as it lasts.
struct Stretch {
    trace::Span span;
    static void fields(auto& self, auto& codec) { codec(self.span); }
};

/// Since the last one.
struct TracerTime {
    std::uint64_t nanoseconds = 0;
    static void fields(auto& self, auto& codec) { codec(self.nanoseconds); }
};

// The next three are for the launcher alone, which never stores them.

/// Becomes a HostSample. The launcher unwinds `memory`, which is the stack from `stack_pointer` on.
struct RawSample {
    trace::Span span;
    std::uint32_t thread = 0;
    std::vector<std::uint32_t> python{};  ///< Frames' numbers, innermost first.
    std::uint64_t instruction = 0;        ///< 0 if there is no native stack.
    std::uint64_t stack_pointer = 0;
    std::uint64_t frame_pointer = 0;  ///< 0 if unknown.
    std::string memory{};             ///< Empty if it is as in the thread's last sample.
    static void fields(auto& self, auto& codec) {
        codec(self.thread, self.span, self.python, self.instruction, self.stack_pointer, self.frame_pointer,
              self.memory);
    }
};

/// The code of a program or library lies from `start` to `end`, which is `bias` more than its file says.
struct ModuleLoaded {
    std::string path;
    std::uint64_t bias = 0;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    static void fields(auto& self, auto& codec) { codec(self.path, self.bias, self.start, self.end); }
};

/// Source code that is in no file, as a notebook's is. Becomes SourceLines.
struct CellText {
    std::string file;
    std::string text;
    static void fields(auto& self, auto& codec) { codec(self.file, self.text); }
};

struct ValueSurvey {
    Correlation correlation{};
    trace::Address address = 0;
    trace::SampledValues values;
    static void fields(auto& self, auto& codec) {
        auto& it = self.values;
        codec(self.correlation, self.address, it.wide, it.narrow, it.count, it.distinct, it.commonest,
              it.distinct_pairs, it.evenly_spaced);
    }
};

struct EarlyTouch {
    Correlation correlation{};  ///< The download's.
    trace::Span span;           ///< An instant.
    trace::Address address = 0;
    std::uint32_t thread = 0;
    std::uint32_t stack = 0;
    std::uint32_t python_thread = 0;  ///< Whose Python frames the stack has, if not the thread's own.
    trace::Access access{};
    static void fields(auto& self, auto& codec) {
        codec(self.correlation, self.span, self.address, self.thread, self.stack, self.python_thread,
              self.access);
    }
};

/// Since the last one.
struct GuardTime {
    std::uint64_t nanoseconds = 0;
    static void fields(auto& self, auto& codec) { codec(self.nanoseconds); }
};

/// After a Kernel.
struct KernelShape {
    trace::KernelShape shape;
    static void fields(auto& self, auto& codec) {
        auto& it = self.shape;
        codec(it.blocks, it.threads, it.registers, it.shared_bytes);
    }
};

struct GpuSize {
    std::uint32_t device = 0;
    trace::GpuSize size;
    static void fields(auto& self, auto& codec) {
        auto& it = self.size;
        codec(self.device, it.multiprocessors, it.threads, it.registers, it.shared_bytes);
    }
};

struct CoarseLinkSample : LinkSample {};

/// After a Call whose copy boost made in the driver's place.
struct Boosted {
    static void fields(auto& /*self*/, auto& /*codec*/) {}
};

/// For the launcher alone: the process has handed over all that it has had so far, and may end with no more
/// words.
struct MayEnd {
    static void fields(auto& /*self*/, auto& /*codec*/) {}
};

/// An event's tag in a file is its position here: add at the end.
using Event =
    std::variant<Restart, Text, Call, CopyRequest, Copy, Kernel, BlockPinned, BlockReleased, HostPointer,
                 LinkSample, Loss, CallStack, CopyDetail, FromGraph, GraphNode, Memset, Range, Pause,
                 Fingerprint, Frame, Stack, SourceLine, ProcessBegan, ProcessEnded, PlainNote, UnnamedNote,
                 Gpu, ProcessExited, DevicesVisible, Note, StreamMade, CallTarget, DeviceMemory, CallCause,
                 CopyShape, ChunkHashes, HostSample, Stretch, TracerTime, RawSample, ModuleLoaded, CellText,
                 ValueSurvey, EarlyTouch, GuardTime, KernelShape, GpuSize, CoarseLinkSample, Boosted, MayEnd>;

/// From this tag on, an event's length follows its tag, and its differences do not count for the next event:
/// so a reader can skip it, or fields at its end.
inline constexpr std::uint64_t first_sized_tag = 29;

template <class EventType, class... Kinds>
inline constexpr bool is_one_of = (std::is_same_v<EventType, Kinds> || ...);

}  // namespace pinscope::events
