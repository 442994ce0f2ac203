#pragma once

#include "core/analysis/recording_analysis.hpp"

// What lines cost, with what they called.
namespace pinscope::analysis {

struct LineCost {
    std::uint64_t copies = 0;  ///< Across the link.
    Bytes bytes{};
    Nanos held{};  ///< By those copies.
    Nanos idle{};  ///< Of the GPU, while the host was there. It may be the same time as `held`.

    [[nodiscard]] Nanos most() const { return std::max(held, idle); }
    void operator+=(const LineCost& other) {
        copies += other.copies;
        bytes += other.bytes;
        held += other.held;
        idle += other.idle;
    }
};

/// A line, and under it the user's lines that called it, each with its share. The costliest first.
struct CallerNode {
    trace::Id<trace::Site> site;    ///< That of the tree's root.
    trace::Id<trace::Stack> stack;  ///< The costliest that goes through it.
    trace::Id<trace::Frame> frame;  ///< None for a root.
    LineCost cost{};
    std::vector<CallerNode> callers{};
};

struct LineCosts {
    std::vector<CallerNode> tree;
    std::map<std::string, std::map<std::uint32_t, LineCost>> by_file;  ///< And line.
};

LineCosts line_costs(const RecordingAnalysis& recording, std::span<const GapRow> gaps,
                     std::optional<trace::Span> within);

}  // namespace pinscope::analysis
