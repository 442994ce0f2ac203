#include "core/analysis/timeline.hpp"

#include <fmt/core.h>

#include "core/analysis/copy_facts.hpp"
#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

using ItemKind = TimelineItem::Kind;
using trace::Direction;
using trace::HostKind;

constexpr std::uint32_t stream_part = 0;
constexpr std::uint32_t thread_part = 1;
constexpr std::uint8_t deepest_range_row = 7;

/// Hands the item's own row of the trace to `use`.
auto with_row(const trace::Trace& trace, TimelineItem item, auto use) {
    switch (item.kind) {
        case ItemKind::call: return use(trace.calls[{item.row}]);
        case ItemKind::copy: return use(trace.copies[item.row]);
        case ItemKind::launch: return use(trace.launches[item.row]);
        case ItemKind::memset: return use(trace.memsets[item.row]);
        default: return use(trace.ranges[item.row]);
    }
}

/// The items' rows, with each stream's or thread's together and in order. With thousands of those, filling
/// the timeline in order of time would miss the cache at every item.
std::vector<std::uint32_t> lane_by_lane(const trace::Trace& trace, ItemKind kind, std::size_t count) {
    const auto lane_of = [&](std::uint32_t row) {
        return with_row(trace, {kind, row}, [](const auto& it) {
            if constexpr (requires { it.stream; }) {
                return it.stream.index;
            } else {
                return it.thread.index;
            }
        });
    };
    std::vector<std::uint32_t> next(std::max(trace.streams.size(), trace.threads.size()));
    for (std::uint32_t row = 0; row < count; ++row) ++next[lane_of(row)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    std::vector<std::uint32_t> rows(count);
    for (std::uint32_t row = 0; row < count; ++row) rows[next[lane_of(row)]++] = row;
    return rows;
}

}  // namespace

Timeline::Timeline(std::shared_ptr<const trace::Trace> traced, Rows arrangement)
    : trace_(std::move(traced)),
      arrangement_(arrangement),
      extent_(trace_->extent().value_or(trace::Span{})),
      first_work_(trace_->calls.size()) {
    nest_ranges();
    std::map<Place, TimelineRow> placed;
    const auto add_all = [&](ItemKind kind, std::size_t count) {
        for (TimelineItem item{kind}; kind != ItemKind::call && item.row < count; ++item.row) {
            const auto call = call_of(item);
            if (call && first_work_[call.index].kind == ItemKind::call) first_work_[call.index] = item;
        }
        std::optional<std::pair<Place, TimelineRow*>> last;
        for (const std::uint32_t row : lane_by_lane(*trace_, kind, count)) {
            const TimelineItem item{kind, row};
            if (const Place place = place_of(item); !last || last->first != place)
                last.emplace(place, &placed[place]);
            last->second->layers[{kind_of(item), kind}].add(span_of(item), row);
        }
    };
    add_all(ItemKind::copy, trace_->copies.size());
    add_all(ItemKind::launch, trace_->launches.size());
    add_all(ItemKind::memset, trace_->memsets.size());
    add_all(ItemKind::call, trace_->calls.size());
    add_all(ItemKind::range, trace_->ranges.size());

    if (arrangement == Rows::by_place) add_traffic();
    for (auto& [place, row] : placed) {
        for (auto& [layer, index] : row.layers) index.finish();
        row.name = name_of(place);
        row_at_[place] = rows_.size();
        rows_.push_back(std::move(row));
    }
    if (arrangement == Rows::by_role) add_traffic();
}

void Timeline::nest_ranges() {
    std::vector<std::array<Nanos, deepest_range_row>> busy_until(trace_->threads.size());
    for (const auto& range : trace_->ranges) {
        auto& ends = busy_until[range.thread.index];
        auto* free = std::ranges::find_if(ends, [&](Nanos end) { return end <= range.span.start; });
        if (free != ends.end()) *free = range.span.end;
        range_depths_.push_back(static_cast<std::uint8_t>(free - ends.begin()));
    }
}

void Timeline::add_traffic() {
    std::array<TimelineRow, 4> added{
        {{"link up"}, {"link down"}, {"PCIe up, measured"}, {"PCIe down, measured"}}};
    for (const auto& copy : trace_->copies) {
        if (arrangement_ == Rows::by_place && crosses_link(copy) && copy.is_sized && trace_->times_copies)
            added.at(copy.direction == Direction::h2d ? 0 : 1)
                .traffic[copy.host_kind]
                .add(copy.span, copy.bytes);
    }
    for (const auto& sample : trace_->link) {
        added[2].traffic[std::nullopt].add(sample.span, sample.to_device);
        added[3].traffic[std::nullopt].add(sample.span, sample.to_host);
    }
    for (TimelineRow& row : added) {
        for (auto& [kind, curve] : row.traffic) curve.finish();
        if (!row.traffic.empty()) rows_.push_back(std::move(row));
    }
}

Timeline::Place Timeline::place_of(TimelineItem item) const {
    if (arrangement_ == Rows::by_role) {
        const auto direction =
            item.kind == ItemKind::copy ? trace_->copies[item.row].direction : Direction::unknown;
        if (direction == Direction::h2d || direction == Direction::d2h)
            return {direction == Direction::h2d ? 1U : 3U};
        return {item.kind == ItemKind::call || item.kind == ItemKind::range ? 0U : 2U};
    }
    return with_row(*trace_, item, [&](const auto& row) -> Place {
        if constexpr (requires { row.stream; }) {
            const trace::Stream& stream = trace_->streams[row.stream];
            return {stream.process.index, stream_part, stream.device, stream.number};
        } else {
            const std::uint32_t depth = item.kind == ItemKind::range ? 1U + range_depths_[item.row] : 0U;
            return {trace_->threads[row.thread].process.index, thread_part, row.thread.index, depth};
        }
    });
}

std::string Timeline::name_of(const Place& place) const {
    if (arrangement_ == Rows::by_role)
        return std::array{"CPU calls", "uploads", "kernels", "downloads"}.at(place[0]);
    const auto [process, part, first, second] = place;
    const trace::Process& owner = trace_->processes[{process}];
    std::string name;
    if (trace_->processes.size() > 1)
        name = owner.rank ? fmt::format("rank {}: ", *owner.rank) : fmt::format("pid {}: ", owner.pid);
    if (part == stream_part) return name + fmt::format("GPU {} stream {}", first, second);
    return name + fmt::format("{} {}", second == 0 ? "thread" : "ranges of", trace_->threads[{first}].number);
}

std::size_t Timeline::row_of(TimelineItem item) const {
    return row_at_.at(place_of(item));
}

trace::Span Timeline::span_of(TimelineItem item) const {
    return with_row(*trace_, item, [](const auto& row) { return row.span; });
}

trace::Id<trace::Call> Timeline::call_of(TimelineItem item) const {
    return with_row(*trace_, item, [&](const auto& row) -> trace::Id<trace::Call> {
        if constexpr (requires { row.call; }) return row.call;
        return {item.kind == ItemKind::call ? item.row : trace::Id<trace::Call>::none};
    });
}

std::optional<TimelineItem> Timeline::partner(TimelineItem item) const {
    const auto call = call_of(item);
    if (!call) return std::nullopt;
    if (item.kind != ItemKind::call) return TimelineItem{ItemKind::call, call.index};
    return first_work_[call.index].kind != ItemKind::call ? std::optional(first_work_[call.index])
                                                          : std::nullopt;
}

std::optional<HostKind> Timeline::kind_of(TimelineItem item) const {
    if (item.kind == ItemKind::call) item = partner(item).value_or(item);
    if (item.kind == ItemKind::launch && trace_->was_given_host_memory(trace_->launches[item.row].origin))
        return HostKind::mapped;
    const bool has_kind = item.kind == ItemKind::copy && trace_->copies[item.row].host_kind != HostKind::none;
    return has_kind ? std::optional(trace_->copies[item.row].host_kind) : std::nullopt;
}

trace::Id<trace::Stack> Timeline::stack_of(TimelineItem item) const {
    if (item.kind == ItemKind::launch) return trace_->stack_of(trace_->launches[item.row].origin);
    const auto* request =
        item.kind == ItemKind::copy ? trace_->requests.find(trace_->copies[item.row].request) : nullptr;
    return trace_->stack_of(request != nullptr ? request->call : call_of(item));
}

std::string Timeline::label(TimelineItem item) const {
    if (item.kind == ItemKind::memset) return "memset " + format_bytes(trace_->memsets[item.row].bytes);
    if (item.kind == ItemKind::call) return std::string(trace_->text(trace_->calls[{item.row}].name));
    if (item.kind == ItemKind::range) return std::string(trace_->text(trace_->ranges[item.row].name));
    if (item.kind == ItemKind::launch)
        return short_function_name(std::string(trace_->text(trace_->launches[item.row].name))) +
               (kind_of(item) ? " on mapped memory" : "");
    const trace::Copy& copy = trace_->copies[item.row];
    return fmt::format(
        "{} {}", copy.is_sized ? format_bytes(copy.bytes) : "unknown size,",
        copy.host_kind == HostKind::none ? trace::name(copy.direction) : trace::name(copy.host_kind));
}

std::string Timeline::details(TimelineItem item) const {
    const trace::Span span = span_of(item);
    const bool is_timed = item.kind != ItemKind::copy || trace_->times_copies;
    std::string text =
        fmt::format("{}: {}", label(item), is_timed ? format_duration(span.duration()) : "an unknown time");
    if (item.kind == ItemKind::copy) {
        const trace::Copy& copy = trace_->copies[item.row];
        if (crosses_link(copy)) text += copy.direction == Direction::h2d ? " to upload" : " to download";
        if (const auto rate = gb_per_s(copy.bytes, span.duration()); rate && copy.is_sized)
            text += ", " + format_number(*rate) + " GB/s";
    }
    if (item.kind == ItemKind::call) {
        text += " on the CPU";
        if (const auto error = trace_->calls[{item.row}].error)
            text += fmt::format(", failed with {}", trace_->text(error));
    }
    if (const auto other = partner(item))
        text +=
            fmt::format("; {} {}", item.kind == ItemKind::call ? "it queued" : "queued by", label(*other));
    if (const auto site = trace_->code.site_of(stack_of(item)))
        text += "; at " + trace_->code.sites[site].label() +
                (trace_->code.is_inferred(stack_of(item)) ? " (inferred)" : "");
    return text;
}

std::map<std::size_t, SpanIndex> Timeline::work_of(trace::Id<trace::Site> site) const {
    std::map<std::size_t, SpanIndex> by_row;
    for (const auto& [kind, count] :
         {std::pair(ItemKind::copy, trace_->copies.size()), {ItemKind::launch, trace_->launches.size()}}) {
        for (TimelineItem item{kind}; item.row < count; ++item.row) {
            if (trace_->code.site_of(stack_of(item)) == site && (kind == ItemKind::copy || kind_of(item)))
                by_row[row_of(item)].add(span_of(item), item.row);
        }
    }
    for (auto& [row, index] : by_row) index.finish();
    return by_row;
}

}  // namespace pinscope::analysis
