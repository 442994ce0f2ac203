#pragma once

#include "core/trace/trace.hpp"

namespace pinscope::analysis {

struct TimelineBar {
    trace::Span span;                       ///< From the start of the trace.
    std::optional<trace::HostKind> kind{};  ///< None for work that does not cross the link.
    double height = 1;  ///< As a share of the row's; for link samples, of the busiest one.
    std::string label{};
    std::string detail{};
};

struct TimelineRow {
    std::string name;
    std::vector<TimelineBar> bars;
};

/// Rows for the CPU's calls, each direction's copies, the kernels and the link, leaving out the empty ones.
std::vector<TimelineRow> timeline_of(const trace::Trace& trace);

}  // namespace pinscope::analysis
