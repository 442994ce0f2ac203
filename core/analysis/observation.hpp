#pragma once

#include "core/model/lab/results.hpp"

namespace pinscope::analysis {

struct LinkBytes {
    Bytes to_device;
    Bytes to_host;
};

/// What the trace of a lab point showed. The mode that was asked for has no say in it.
struct Observation {
    std::optional<trace::HostKind> upload;  ///< None if nothing was seen to go this way.
    std::optional<trace::HostKind> download;
    std::uint64_t copies = 0;
    std::uint64_t launches = 0;
    std::optional<LinkBytes> link;

    /// The upload's kind, or the download's for a kernel with no input.
    std::optional<trace::HostKind> overall;
};

/// Whether it moves a buffer that has a mode of its own.
bool is_set_apart(const lab::TracedPass& traced, const trace::Copy& copy);

Observation observe(const lab::TracedPass& traced);

/// Says how the trace differs from what was asked for, if it does.
std::optional<std::string> disagreement(const lab::Point& point, const Observation& seen);

}  // namespace pinscope::analysis
