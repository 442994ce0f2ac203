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

struct Note {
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

/// An event's tag in a file is its position here: add at the end.
using Event = std::variant<Restart, Text, Call, CopyRequest, Copy, Kernel, BlockPinned, BlockReleased,
                           HostPointer, LinkSample, Loss, CallStack, CopyDetail, FromGraph, GraphNode, Memset,
                           Range, Pause, Fingerprint, Frame, Stack, SourceLine, ProcessBegan, ProcessEnded,
                           PlainNote, Note, Gpu, ProcessExited, DevicesVisible>;

}  // namespace pinscope::events
