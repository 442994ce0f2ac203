#pragma once

#include <memory>

#include "core/analysis/timeline_index.hpp"

namespace pinscope::analysis {

/// A row of one of the trace's lists.
struct TimelineItem {
    enum class Kind : std::uint8_t { call, copy, launch, memset, range };
    Kind kind = Kind::call;
    std::uint32_t row = 0;

    bool operator==(const TimelineItem&) const = default;
};

struct TimelineRow {
    /// The items of one kind and colour. Work that does not cross the link has no memory kind.
    using Layer = std::pair<std::optional<trace::HostKind>, TimelineItem::Kind>;

    std::string name;
    std::map<Layer, SpanIndex> layers{};
    std::map<std::optional<trace::HostKind>, TrafficCurve> traffic{};  ///< A row has this, or layers.
};

/// A trace, laid out in rows against time.
class Timeline {
public:
    enum class Rows : std::uint8_t {
        by_place,  ///< Link traffic, then each process's streams, threads and ranges.
        by_role,   ///< All calls, uploads, kernels and downloads: for a pass of the lab.
    };

    Timeline(std::shared_ptr<const trace::Trace> traced, Rows arrangement);

    [[nodiscard]] const trace::Trace& trace() const { return *trace_; }
    [[nodiscard]] const std::vector<TimelineRow>& rows() const { return rows_; }
    [[nodiscard]] trace::Span extent() const { return extent_; }

    [[nodiscard]] trace::Span span_of(TimelineItem item) const;
    [[nodiscard]] std::size_t row_of(TimelineItem item) const;
    /// Short enough for a bar.
    [[nodiscard]] std::string label(TimelineItem item) const;
    [[nodiscard]] std::string details(TimelineItem item) const;
    [[nodiscard]] trace::Id<trace::Stack> stack_of(TimelineItem item) const;

    /// The call of a piece of device work, or the first work of a call.
    [[nodiscard]] std::optional<TimelineItem> partner(TimelineItem item) const;
    /// The copies of a line, and its launches that were given host memory, by the row that they are in.
    [[nodiscard]] std::map<std::size_t, SpanIndex> work_of(trace::Id<trace::Site> site) const;

private:
    /// Rows are in the order of this: a process, a part of its rows, and two numbers within that part.
    using Place = std::array<std::uint32_t, 4>;

    [[nodiscard]] Place place_of(TimelineItem item) const;
    [[nodiscard]] std::string name_of(const Place& place) const;
    [[nodiscard]] std::optional<trace::HostKind> kind_of(TimelineItem item) const;
    [[nodiscard]] trace::Id<trace::Call> call_of(TimelineItem item) const;
    void nest_ranges();
    void add_traffic();

    std::shared_ptr<const trace::Trace> trace_;
    Rows arrangement_;
    trace::Span extent_;
    std::vector<TimelineRow> rows_;
    std::map<Place, std::size_t> row_at_;
    std::vector<std::uint8_t> range_depths_;
    std::vector<TimelineItem> first_work_;  ///< By call; a call itself where there is none.
};

}  // namespace pinscope::analysis
