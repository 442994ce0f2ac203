// Lays a trace out in the timeline's rows.
#include <fmt/format.h>

#include "core/analysis/steps/slow_steps.hpp"
#include "core/analysis/timeline/timeline.hpp"

namespace pinscope::analysis {
namespace {

using Spans = std::vector<trace::Span>;

constexpr std::uint8_t deepest_range_row = 7;

// Of spans that are in order and apart.

Spans united(const Spans& some, const Spans& others) {
    Spans all;
    all.reserve(some.size() + others.size());
    auto other = others.begin();
    for (const trace::Span span : some) {
        for (; other != others.end() && other->start < span.start; ++other) trace::append_merged(all, *other);
        trace::append_merged(all, span);
    }
    for (; other != others.end(); ++other) trace::append_merged(all, *other);
    return all;
}

Spans without(const Spans& some, const Spans& holes) {
    Spans rest;
    rest.reserve(some.size());
    auto hole = holes.begin();
    for (trace::Span span : some) {
        while (hole != holes.end() && hole->end <= span.start) ++hole;
        for (auto next = hole; next != holes.end() && next->start < span.end; ++next) {
            if (next->start > span.start) rest.push_back({span.start, next->start});
            span.start = next->end;
        }
        if (span.start < span.end) rest.push_back(span);
    }
    return rest;
}

/// At a rate of 1, so that the curve gives shares of the time.
void add_time(TrafficCurve& curve, trace::Span span) {
    if (span.end > span.start) curve.add(span, {static_cast<std::uint64_t>(span.duration().count())});
}

TrafficCurve share_in(const Spans& spans) {
    TrafficCurve curve;
    curve.reserve(spans.size());
    for (const trace::Span span : spans) add_time(curve, span);
    return curve;
}

}  // namespace

class Timeline::Builder {
public:
    explicit Builder(Timeline& timeline) : made_(&timeline), trace_(timeline.trace_.get()) {}

    void build() {
        const auto extent = trace_->extent();
        made_->extent_ =
            extent.value_or(trace_->ranges.empty() ? trace::Span{} : trace_->ranges.front().span);
        made_->opening_view_ = made_->extent_;
        nest_ranges();
        if (made_->recording_) add_analysis(*made_->recording_);
        made_->first_work_.resize(trace_->calls.size());
        using enum TimelineItem::Kind;
        for (const auto kind : {copy, launch, memset, call, range, step, gap, host}) add_items(kind);
        add_link();
        finish();
    }

private:
    using Section = Place::Section;

    void nest_ranges() {
        using Ends = std::array<Nanos, deepest_range_row>;
        Ends unused{};
        unused.fill(Nanos::min());
        std::vector<Ends> busy_until(trace_->threads.size(), unused);
        for (const auto& range : trace_->ranges) {
            auto& ends = busy_until[range.thread.index];
            auto* free = std::ranges::find_if(ends, [&](Nanos end) { return end <= range.span.start; });
            if (free != ends.end()) *free = range.span.end;
            made_->range_depths_.push_back(static_cast<std::uint8_t>(free - ends.begin()));
            cover(range.span);
        }
    }

    void cover(trace::Span span) {
        made_->extent_ = {std::min(made_->extent_.start, span.start), std::max(made_->extent_.end, span.end)};
    }

    void add_analysis(const RecordingAnalysis& recording) {
        for (const ProcessWork& work : recording.subject->work) made_->has_work_.push_back(!work.ops.empty());
        has_one_at_work_ = std::ranges::count(made_->has_work_, true) == 1;
        made_->opening_view_ = made_->extent_;
        if (const auto& copies = trace_->copies; copies.size() > 1)
            made_->opening_view_ = {copies.front().span.start, copies.back().span.end};
        if (recording.recording().has(trace::Capability::kernels)) add_gpus(*recording.subject);
        if (recording.steps) {
            made_->opening_view_ = recording.steps->steady_span();
            made_->slow_from_ = slow_from(*recording.steps);
            cover({recording.steps->all.front().span.start, recording.steps->all.back().span.end});
        }
        if (recording.budget && !recording.budget->path->runs.empty()) {
            const auto& runs = recording.budget->path->runs;
            TimelineRow& row = placed_[{Section::critical_path}];
            for (const Part part : all_parts) {
                const auto count =
                    static_cast<std::size_t>(std::ranges::count(runs, part, &CriticalPath::Run::part));
                if (count > 0) row.curves[role_of(part)].reserve(count);
            }
            for (const auto& run : runs) add_time(row.curves[role_of(run.part)], run.span);
            if (!recording.steps) made_->opening_view_ = {runs.front().span.start, runs.back().span.end};
        }
        for (std::uint32_t thread = 0; thread < trace_->threads.size(); ++thread)
            std::ranges::copy(host_runs(trace_->code, *recording.activity, {thread}, made_->extent_),
                              std::back_inserter(made_->host_));
        for (const auto& [copy, thread, span] : recording.staging) {
            if (span.end > span.start)
                made_->host_.push_back({span, thread, recording.subject->copies[copy].stack, Role::pageable});
        }
    }

    void add_gpus(const Subject& subject) {
        struct Work {
            Spans kernels, fills, copies_on_it, transfers;
        };
        std::map<Place, Work> gpus;
        std::vector<Work*> by_stream(trace_->streams.size());
        const auto work_on = [&](trace::Id<trace::Stream> id) -> Work& {
            const trace::Stream& stream = trace_->streams[id];
            if (by_stream[id.index] == nullptr)
                by_stream[id.index] = &gpus[{Section::gpus, stream.process.index, stream.device}];
            return *by_stream[id.index];
        };
        for (const auto& it : trace_->launches) trace::append_merged(work_on(it.stream).kernels, it.span);
        for (const auto& it : trace_->memsets) trace::append_merged(work_on(it.stream).fills, it.span);
        for (const auto& it : trace_->copies)
            trace::append_merged(
                crosses_link(it) ? work_on(it.stream).transfers : work_on(it.stream).copies_on_it, it.span);
        for (const auto& [place, work] : gpus) {
            const Spans busy = united(work.kernels, united(work.fills, work.copies_on_it));
            TimelineRow& row = placed_[place];
            row.curves[Role::kernel] = share_in(busy);
            row.curves[Role::transfer] = share_in(without(work.transfers, busy));
            add_gaps(place, united(busy, work.transfers), subject.work[place.process]);
        }
    }

    void add_gaps(const Place& gpu, const Spans& at_work, const ProcessWork& process) {
        for (std::size_t next = 1; next < at_work.size(); ++next) {
            const trace::Span gap{at_work[next - 1].end, at_work[next].start};
            // Between two stretches of a recording, the GPU may have had work.
            const bool was_recorded =
                trace_->stretches.empty() || 2 * process.programs_time(gap) > gap.duration();
            if (gap.duration() >= shortest_gap && was_recorded)
                made_->gaps_.push_back({gap, {gpu.process}, static_cast<std::uint32_t>(gpu.owner)});
        }
    }

    struct Bar {
        trace::Span span;
        std::uint32_t row = 0;
        Role role{};
    };

    /// Items of one kind and lane have one place.
    [[nodiscard]] std::uint32_t lane_of(TimelineItem item) const {
        using enum TimelineItem::Kind;
        switch (item.kind) {
            case call: return trace_->calls[{item.row}].thread.index;
            case copy:
                // A pass of the lab has a row for each direction.
                return made_->recording_ ? trace_->copies[item.row].stream.index
                                         : static_cast<std::uint32_t>(trace_->copies[item.row].direction);
            case launch: return trace_->launches[item.row].stream.index;
            case memset: return trace_->memsets[item.row].stream.index;
            case range:
                return trace_->ranges[item.row].thread.index * (deepest_range_row + 1U) +
                       made_->range_depths_[item.row];
            case host: return made_->host_[item.row].thread.index;
            case gap: return item.row;
            default: return 0U;
        }
    }

    void add_items(TimelineItem::Kind kind) {
        const std::uint32_t count = kind != TimelineItem::Kind::call ? made_->count_of(kind) : 0;
        for (TimelineItem item{kind}; item.row < count; ++item.row) {
            const auto call = made_->call_of(item);
            if (call && made_->first_work_[call.index].kind == TimelineItem::Kind::call)
                made_->first_work_[call.index] = item;
        }
        // Read in order of time and written lane by lane: with thousands of lanes, either order alone would
        // miss the cache at every item.
        std::vector<Bar> bars(made_->count_of(kind));
        std::vector<std::uint32_t> ends;
        for (TimelineItem item{kind}; item.row < bars.size(); ++item.row) {
            const std::size_t lane = lane_of(item);
            if (lane >= ends.size()) ends.resize(lane + 1);
            ++ends[lane];
        }
        std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
        for (TimelineItem item{kind}; item.row < bars.size(); ++item.row) {
            Bar& bar = bars[ends[lane_of(item)]++];
            bar.span = made_->span_of(item);
            bar.row = item.row;
            bar.role = made_->role_of_item(item);
        }
        std::uint32_t start = 0;
        for (const std::uint32_t end : ends) {
            if (end > start) add_lane(kind, std::span(bars).subspan(start, end - start));
            start = end;
        }
    }

    void add_lane(TimelineItem::Kind kind, std::span<const Bar> bars) {
        auto& layers = placed_[made_->place_of({kind, bars.front().row})].layers;
        std::map<Role, std::size_t> counts;
        for (const Bar& bar : bars) ++counts[bar.role];
        for (const auto& [role, count] : counts) {
            SpanIndex& index = layers[{role, kind}];
            index.reserve(count);
            for (const Bar& bar : bars) {
                if (bar.role == role) index.add(bar.span, bar.row);
            }
        }
    }

    void add_link() {
        std::array<std::map<Role, TrafficCurve>, 4> rows;
        for (const auto& copy : trace_->copies) {
            if (made_->recording_ && crosses_link(copy) && copy.is_sized && trace_->times_copies)
                rows.at(copy.direction == trace::Direction::h2d ? 0 : 1)[role_of(copy.host_kind)].add(
                    copy.span, copy.bytes);
        }
        for (const auto& sample : trace_->link) {
            rows[2][Role::transfer].add(sample.span, sample.to_device);
            rows[3][Role::transfer].add(sample.span, sample.to_host);
        }
        for (std::size_t at = 0; at < rows.size(); ++at) {
            const Place place =
                made_->recording_ ? Place{Section::link, 0, at} : Place{Section::of_a_pass, 1, at};
            if (!rows.at(at).empty()) placed_[place] = {.curves = std::move(rows.at(at)), .is_link = true};
        }
    }

    /// Not where there is only one, or only one that gave the GPU work.
    [[nodiscard]] bool names_its_process(Place place) const {
        return trace_->processes.size() > 1 && !(has_one_at_work_ && made_->has_work_[place.process]);
    }

    [[nodiscard]] std::optional<Place> parent_of(Place place) const {
        const bool is_a_threads = place.section == Section::threads || place.section == Section::idle_threads;
        if (is_a_threads && place.part > 2) return Place{place.section, place.process, place.owner, 2};
        // A thread that made no call has no row of its own.
        if (const Place owner{place.section, place.process, place.owner};
            place.part > 0 && (!is_a_threads || placed_.contains(owner)))
            return owner;
        if (is_a_threads && place.owner > 0 && names_its_process(place))
            return Place{place.section, place.process};
        return std::nullopt;
    }

    [[nodiscard]] std::string name_of(const Place& place, bool is_link) const {
        if (is_link)
            return std::array{"link: uploads", "link: downloads", "PCIe up, measured", "PCIe down, measured"}
                .at(place.owner);
        if (place.section == Section::of_a_pass)
            return std::array{"CPU calls", "uploads", "kernels", "downloads"}.at(place.owner);
        if (place.section == Section::steps) return "steps";
        if (place.section == Section::critical_path) return "critical path";
        const trace::Process& process = trace_->processes[{place.process}];
        std::string name =
            process.rank ? fmt::format("rank {}", *process.rank) : fmt::format("pid {}", process.pid);
        if (place.section != Section::gpus && place.owner == 0) return name;
        name = names_its_process(place) ? name + ": " : "";
        if (place.section == Section::gpus)
            return fmt::format("{}GPU {}{}", name, place.owner,
                               place.part > 0 ? fmt::format(" stream {}", place.part - 1) : "");
        name +=
            fmt::format("thread {}", trace_->threads[{static_cast<std::uint32_t>(place.owner - 1)}].number);
        if (place.part > 2) return fmt::format("{} ranges, level {}", name, place.part - 1);
        return name + std::array{"", " host", " ranges"}.at(place.part);
    }

    void finish() {
        // Backwards, so that a parent which is added is come to in its turn.
        for (auto row = placed_.rbegin(); row != placed_.rend();) {
            const Place place = row->first;
            if (const auto parent = parent_of(place)) placed_.try_emplace(*parent);
            row = std::make_reverse_iterator(placed_.find(place));
        }
        std::map<std::string, int> times_named;
        for (auto& [place, row] : placed_) {
            for (auto& [layer, index] : row.layers) index.finish();
            for (auto& [role, curve] : row.curves) curve.finish();
            row.name = name_of(place, row.is_link);
            // Hosts can give the same pid, and contexts the same number.
            if (const int times = ++times_named[row.name]; times > 1) row.name += fmt::format(" ({})", times);
            if (const auto parent = parent_of(place))
                row.depth = made_->rows_[made_->row_at_.at(*parent)].depth + 1;
            if (row.is_link) made_->link_rows_.push_back(made_->rows_.size());
            made_->row_at_[place] = made_->rows_.size();
            made_->rows_.push_back(std::move(row));
        }
    }

    Timeline* made_;
    const trace::Trace* trace_;
    std::map<Place, TimelineRow> placed_;
    bool has_one_at_work_ = false;
};

Timeline::Timeline(std::shared_ptr<const trace::Trace> pass) : trace_(std::move(pass)) {
    Builder(*this).build();
}

Timeline::Timeline(std::shared_ptr<const RecordingAnalysis> recording)
    : trace_(recording->recording().trace), recording_(std::move(recording)) {
    Builder(*this).build();
}

}  // namespace pinscope::analysis
