#pragma once

#include <stop_token>

#include "core/analysis/buffers.hpp"
#include "core/analysis/timeline/timeline.hpp"

// Each of these goes through a whole trace, and so is not for the window's thread.
namespace pinscope::analysis {

using TimelineItems = std::vector<TimelineItem>;

/// Kernels, ranges and calls by name; work and samples by their line, its text or its function; copies by
/// their kind; and the uses of "buffer 3", or of the one that holds an address. Case does not matter. Gives
/// up if it is stopped.
TimelineItems search(const Timeline& timeline, const Buffers* buffers, std::string_view text,
                     const std::stop_token& stop = {});

/// Its copies, kernels and samples, and its calls that gave the GPU no work.
TimelineItems items_at(const Timeline& timeline, trace::Id<trace::Site> site);
TimelineItems launches_named(const Timeline& timeline, std::string_view name);
/// In order of time, with the calls that locked and released it.
TimelineItems uses_of(const Timeline& timeline, const HostBuffer& buffer);
TimelineItems gaps_of(const Timeline& timeline, const GapRow& row);

/// Some items, ready to be drawn and stepped through.
class Matches {
public:
    Matches(const Timeline& timeline, const TimelineItems& found);

    /// In order of their start.
    [[nodiscard]] const TimelineItems& items() const { return items_; }
    [[nodiscard]] const std::map<std::size_t, SpanIndex>& by_row() const { return by_row_; }
    [[nodiscard]] const SpanIndex& all() const { return all_; }
    /// The place of the first that starts at the time or later; the count, if none does.
    [[nodiscard]] std::size_t first_from(Nanos time) const;

private:
    TimelineItems items_;
    std::map<std::size_t, SpanIndex> by_row_;
    SpanIndex all_;
};

}  // namespace pinscope::analysis
