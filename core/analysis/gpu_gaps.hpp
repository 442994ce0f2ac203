#pragma once

#include "core/analysis/schedule.hpp"

namespace pinscope::analysis {

/// What the host did, at one line, while its process had no work on the GPU.
struct GapRow {
    trace::Id<trace::Site> site;      ///< None for the time that no sample or call explains.
    trace::Id<trace::Frame> inside;   ///< What the line had called: a framework's function if there is one.
    trace::Id<trace::Stack> stack{};  ///< The one seen for longest.
    trace::TextId range{};            ///< Where there are no samples, the range that the thread was in.
    Nanos idle{};
    Nanos longest{};  ///< Within one gap.
    trace::Span longest_gap{};
    std::vector<trace::Span> gaps{};  ///< That it had a part in.
    std::map<trace::Id<trace::Stack>, Nanos> by_stack{};
};

/// A few steps may be no more than chance, and what lies round them is then most of the program.
inline bool has_steady_gaps(const std::optional<Steps>& steps) {
    return steps && steps->all.size() >= 7;
}

/// Where gaps are looked for: in the steady steps if it has such, and else all through.
trace::Span span_of_gaps(const Subject& subject, const std::optional<Steps>& steps);

/// Those between each process's first work and its last, cut to the span. The longest first.
std::vector<GapRow> gaps_by_site(const Subject& subject, const HostActivity& activity, trace::Span within,
                                 trace::Id<trace::Process> only = {});

}  // namespace pinscope::analysis
