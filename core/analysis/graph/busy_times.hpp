#pragma once

#include "core/analysis/graph/dependency_graph.hpp"

namespace pinscope::analysis {

/// When an engine is taken. Work that comes later fills the time that is left, in pieces if it must, so
/// threads that have nothing to do with each other share an engine without being tied to their recorded
/// order.
class BusyTimes {
public:
    struct Run {
        trace::Span span;
        TaskId last;
    };

    [[nodiscard]] Nanos free_in(trace::Span span) const {
        Nanos time = span.duration();
        for (Place place = first_ending_from(span.start);
             !is_end(place) && run_at(place).span.start < span.end; place = after(place))
            time -= run_at(place).span.overlap(span);
        return time;
    }

    /// The last run that is over by then; null if none is.
    [[nodiscard]] const Run* last_before(Nanos time) const {
        const auto [page, row] = first_ending_from(time + Nanos(1));
        if (row > 0) return &pages_[page][row - 1];
        return page > 0 ? &pages_[page - 1].back() : nullptr;
    }

    /// Null if the engine is free then.
    [[nodiscard]] const Run* at(Nanos time) const {
        const Place place = first_ending_from(time);
        return !is_end(place) && run_at(place).span.start <= time ? &run_at(place) : nullptr;
    }

    /// Takes so much of the free time from `from` on, and returns when that is over.
    Nanos take(Nanos from, Nanos amount, TaskId task = {});

private:
    struct Place {
        std::size_t page = 0;
        std::size_t row = 0;
    };

    [[nodiscard]] bool is_end(Place place) const { return place.row == pages_[place.page].size(); }
    [[nodiscard]] const Run& run_at(Place place) const { return pages_[place.page][place.row]; }
    [[nodiscard]] Place after(Place place) const {
        const bool turns = place.row + 1 == pages_[place.page].size() && place.page + 1 < pages_.size();
        return turns ? Place{place.page + 1, 0} : Place{place.page, place.row + 1};
    }
    [[nodiscard]] Place first_ending_from(Nanos time) const;

    /// In order of time. Short pages keep an insertion cheap, where a tree would miss the cache at each step.
    /// Only the last may be empty.
    std::vector<std::vector<Run>> pages_ = std::vector<std::vector<Run>>(1);
};

}  // namespace pinscope::analysis
