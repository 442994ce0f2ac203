#pragma once

#include "core/analysis/recording_analysis.hpp"
#include "core/analysis/timeline/roles.hpp"

namespace pinscope::analysis {

/// A short stretch of the busiest process, in a few lanes that fit a page.
struct Sketch {
    struct Bar {
        trace::Span span;  ///< From the sketch's start.
        Role role = Role::call;
        std::string label{};  ///< Empty if it stands for several, or is too narrow for one.
    };
    enum class Lane : std::uint8_t { host, calls, uploads, kernels, downloads };

    std::optional<std::size_t> step;  ///< Its number; none if nothing repeats.
    Nanos length{};
    std::uint64_t transfers_ahead = 0;  ///< Its own, which crossed before it.
    std::map<Lane, std::vector<Bar>> lanes{};
};

/// Of the steady step that is nearest the median, or else of all the work. None if there was no work.
std::optional<Sketch> typical_sketch(const RecordingAnalysis& recording);
/// None if no step was slow.
std::optional<Sketch> slowest_sketch(const RecordingAnalysis& recording);

}  // namespace pinscope::analysis
