#pragma once

#include "core/io/import/xla_event.hpp"
#include "core/io/import/xla_host.hpp"

namespace pinscope::import {

/// One host's profile, from either of XLA's formats. It has planes, for the host and each GPU, whose lines of
/// events are threads and streams.
class XlaProfile {
public:
    struct Plane {
        enum class Kind : std::uint8_t { other, host, gpu };
        Kind kind = Kind::other;
        std::uint64_t device = 0;
    };
    struct Line {
        Plane plane;  ///< Of the kind `other` if the line's events are of no use.
        std::uint32_t number = 0;
    };
    enum class Extent : std::uint8_t { whole, capped, cut };

    explicit XlaProfile(Assembler& assembler);

    /// Throws InputError for a plane of TensorFlow's before 2.2.
    Plane plane(std::string_view name);
    static Line line(Plane plane, std::uint64_t number, std::string_view name);
    void add(const Line& line, const XlaEvent& event);

    void name_gpu(Plane plane, std::string_view name) { gpus_[plane.device] = name; }
    trace::Process& process() { return assembler_->trace.processes[process_]; }

    /// `start` is the time that the events' times count from. Throws InputError.
    format::RunDigest finish(Extent extent, Nanos start = {});

private:
    void add_work(const Line& line, const XlaEvent& event);
    void settle_linked_calls();
    [[nodiscard]] format::RunDigest digest();

    Assembler* assembler_;
    trace::Id<trace::Process> process_;
    XlaHost host_;
    std::size_t earlier_calls_;
    std::map<std::uint64_t, std::string> gpus_;
    std::deque<trace::Span> work_;
    bool has_tpus_ = false;
};

}  // namespace pinscope::import
