#pragma once

#include <memory>

#include "core/analysis/recording_analysis.hpp"
#include "core/analysis/timeline/indexes.hpp"
#include "core/analysis/timeline/roles.hpp"

namespace pinscope::analysis {

/// A row of one of the trace's lists, or of the timeline's own.
struct TimelineItem {
    enum class Kind : std::uint8_t { call, copy, launch, memset, range, step, gap, host };
    Kind kind = Kind::call;
    std::uint32_t row = 0;

    bool operator==(const TimelineItem&) const = default;
};

struct TimelineRow {
    using Layer = std::pair<Role, TimelineItem::Kind>;

    std::string name;
    int depth = 0;  ///< The rows that follow and are deeper fold into it.
    std::map<Layer, SpanIndex> layers{};
    std::map<Role, TrafficCurve> curves{};  ///< Stacked.
    bool is_link = false;                   ///< Its curves are GB/s, and not shares of the time.
};

/// A trace, laid out in rows against time.
class Timeline {
public:
    /// All calls, uploads, kernels and downloads: for a pass of the lab.
    explicit Timeline(std::shared_ptr<const trace::Trace> pass);
    /// Steps and the critical path; each GPU with its streams; the link; each thread with its samples and
    /// ranges.
    explicit Timeline(std::shared_ptr<const RecordingAnalysis> recording);

    [[nodiscard]] const trace::Trace& trace() const { return *trace_; }
    [[nodiscard]] const std::vector<TimelineRow>& rows() const { return rows_; }
    [[nodiscard]] const std::vector<std::size_t>& link_rows() const { return link_rows_; }
    /// The one that says most of the whole run: the first GPU's, if there is one.
    [[nodiscard]] std::size_t overview_row() const;
    [[nodiscard]] trace::Span extent() const { return extent_; }
    /// The steady state, or else the time in which the GPU had work.
    [[nodiscard]] trace::Span opening_view() const { return opening_view_; }

    [[nodiscard]] std::uint32_t count_of(TimelineItem::Kind kind) const;
    [[nodiscard]] trace::Span span_of(TimelineItem item) const;
    [[nodiscard]] std::size_t row_of(TimelineItem item) const;
    /// For a gap, where the host was for longest in it, which takes a search.
    [[nodiscard]] trace::Id<trace::Stack> stack_of(TimelineItem item) const;
    /// The call of a piece of device work, the first work of a call, or what a wait waited for.
    [[nodiscard]] std::optional<TimelineItem> partner(TimelineItem item) const;
    /// What an item is a part of: from a call to its work, and from a wait to what it waited for.
    [[nodiscard]] std::vector<std::pair<TimelineItem, TimelineItem>> arrows(TimelineItem item) const;

    // In labels.cpp.
    /// Short enough for a bar.
    [[nodiscard]] std::string label(TimelineItem item) const;
    [[nodiscard]] std::string details(TimelineItem item) const;

private:
    class Builder;

    /// Rows are in the order of this.
    struct Place {
        enum class Section : std::uint8_t {
            steps,
            critical_path,
            gpus,
            link,
            threads,
            idle_threads,
            of_a_pass
        };
        Section section = Section::steps;
        std::uint32_t process = 0;
        std::uint64_t owner = 0;  ///< A device; or a thread's row from 1, with 0 for the process.
        std::uint64_t part =
            0;  ///< 0 for the owner itself. A stream's number from 1; or samples, then ranges.

        auto operator<=>(const Place&) const = default;
    };
    struct Gap {
        trace::Span span;
        trace::Id<trace::Process> process;
        std::uint32_t device = 0;
    };

    [[nodiscard]] Place place_of(TimelineItem item) const;
    [[nodiscard]] Role role_of_item(TimelineItem item) const;
    [[nodiscard]] trace::Id<trace::Call> call_of(TimelineItem item) const;
    [[nodiscard]] std::optional<TimelineItem> awaited_by(trace::Id<trace::Call> call) const;
    [[nodiscard]] std::optional<GapRow> cause_of(const Gap& gap) const;
    [[nodiscard]] std::string more_on(TimelineItem item) const;

    std::shared_ptr<const trace::Trace> trace_;
    std::shared_ptr<const RecordingAnalysis> recording_;  ///< Null for a pass.
    trace::Span extent_;
    trace::Span opening_view_;
    std::vector<TimelineRow> rows_;
    std::vector<std::size_t> link_rows_;
    std::map<Place, std::size_t> row_at_;
    std::vector<std::uint8_t> range_depths_;
    std::vector<TimelineItem> first_work_;  ///< By call; a call itself where there is none.
    std::vector<bool> has_work_;            ///< By process. The threads of the others come last.
    std::vector<Gap> gaps_;
    std::vector<HostRun> host_;
    Nanos slow_from_ = Nanos::max();  ///< A longer step is slow.
};

}  // namespace pinscope::analysis
