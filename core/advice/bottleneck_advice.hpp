#pragma once

#include "core/advice/choice.hpp"
#include "core/analysis/recording_analysis.hpp"

namespace pinscope::advice {

/// For what holds a run up and is no finding.
struct BottleneckAdvice {
    analysis::Part part = analysis::Part::unknown;
    Nanos time{};  ///< For which the GPU idles there, or which goes on launching. A fix gains less.
    trace::Id<trace::Site> site{};
    trace::Id<trace::Frame> library_frame{};
    trace::TextId range{};  ///< Where the trace has no samples.
    std::vector<Fix> fixes{};
};

/// The longest first. Empty unless a known cause holds a good part of the run, again and again.
std::vector<BottleneckAdvice> bottleneck_advice(const analysis::RecordingAnalysis& recording);

}  // namespace pinscope::advice
