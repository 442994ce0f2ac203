#include "core/analysis/timeline/timeline.hpp"

namespace pinscope::analysis {
namespace {

using ItemKind = TimelineItem::Kind;

/// A graph's launch may have thousands of kernels.
constexpr std::size_t most_arrows = 24;

}  // namespace

std::uint32_t Timeline::count_of(ItemKind kind) const {
    const std::size_t steps = recording_ && recording_->steps ? recording_->steps->all.size() : 0;
    const std::array counts{trace_->calls.size(),   trace_->copies.size(), trace_->launches.size(),
                            trace_->memsets.size(), trace_->ranges.size(), steps,
                            gaps_.size(),           host_.size()};
    return static_cast<std::uint32_t>(counts.at(static_cast<std::size_t>(kind)));
}

trace::Span Timeline::span_of(TimelineItem item) const {
    switch (item.kind) {
        case ItemKind::call: return trace_->calls[{item.row}].span;
        case ItemKind::copy: return trace_->copies[item.row].span;
        case ItemKind::launch: return trace_->launches[item.row].span;
        case ItemKind::memset: return trace_->memsets[item.row].span;
        case ItemKind::range: return trace_->ranges[item.row].span;
        case ItemKind::step: return recording_->steps->all[item.row].span;
        case ItemKind::gap: return gaps_[item.row].span;
        default: return host_[item.row].span;
    }
}

Timeline::Place Timeline::place_of(TimelineItem item) const {
    using enum Place::Section;
    if (!recording_) {
        const auto direction =
            item.kind == ItemKind::copy ? trace_->copies[item.row].direction : trace::Direction::unknown;
        if (trace::crosses_link(direction))
            return {of_a_pass, 0, direction == trace::Direction::h2d ? 1U : 3U};
        return {of_a_pass, 0, item.kind == ItemKind::call || item.kind == ItemKind::range ? 0U : 2U};
    }
    const auto on_stream = [&](trace::Id<trace::Stream> id) {
        const trace::Stream& stream = trace_->streams[id];
        return Place{gpus, stream.process.index, stream.device, 1ULL + stream.number};
    };
    const auto on_thread = [&](trace::Id<trace::Thread> thread, unsigned part) {
        const std::uint32_t process = trace_->threads[thread].process.index;
        return Place{has_work_[process] ? threads : idle_threads, process, 1ULL + thread.index, part};
    };
    switch (item.kind) {
        case ItemKind::call: return on_thread(trace_->calls[{item.row}].thread, 0);
        case ItemKind::copy: return on_stream(trace_->copies[item.row].stream);
        case ItemKind::launch: return on_stream(trace_->launches[item.row].stream);
        case ItemKind::memset: return on_stream(trace_->memsets[item.row].stream);
        case ItemKind::range: return on_thread(trace_->ranges[item.row].thread, 2U + range_depths_[item.row]);
        case ItemKind::step: return {steps};
        case ItemKind::gap: return {gpus, gaps_[item.row].process.index, gaps_[item.row].device};
        default: return on_thread(host_[item.row].thread, 1);
    }
}

std::size_t Timeline::overview_row() const {
    const auto shows_work = [&](const auto& it) {
        return !rows_[it.second].layers.empty() || !rows_[it.second].curves.empty();
    };
    const auto first = std::find_if(row_at_.lower_bound({Place::Section::gpus}), row_at_.end(), shows_work);
    return first != row_at_.end() ? first->second : 0;
}

std::size_t Timeline::row_of(TimelineItem item) const {
    return row_at_.at(place_of(item));
}

Role Timeline::role_of_item(TimelineItem item) const {
    switch (item.kind) {
        case ItemKind::call: {
            const TimelineItem work = first_work_[item.row];
            if (work.kind == ItemKind::copy && crosses_link(trace_->copies[work.row]))
                return role_of(trace_->copies[work.row].host_kind);
            return work.kind == ItemKind::call ? role_of(trace_->calls[{item.row}]) : Role::launch;
        }
        case ItemKind::copy: return role_of(trace_->copies[item.row].host_kind);
        case ItemKind::launch: return role_of(*trace_, trace_->launches[item.row]);
        case ItemKind::memset: return Role::on_gpu;
        case ItemKind::range: return Role::range;
        case ItemKind::step:
            if (item.row < recording_->steps->warm_up) return Role::warm_up;
            return span_of(item).duration() > slow_from_ ? Role::slow_step : Role::step;
        case ItemKind::gap: return Role::idle;
        default: return host_[item.row].role;
    }
}

trace::Id<trace::Call> Timeline::call_of(TimelineItem item) const {
    switch (item.kind) {
        case ItemKind::call: return {item.row};
        case ItemKind::copy: return trace_->copies[item.row].call;
        case ItemKind::launch: return trace_->launches[item.row].call;
        case ItemKind::memset: return trace_->memsets[item.row].call;
        default: return {};
    }
}

std::optional<TimelineItem> Timeline::awaited_by(trace::Id<trace::Call> call) const {
    if (!recording_) return std::nullopt;
    const auto found = std::ranges::lower_bound(recording_->awaited, call, {}, &Awaited::call);
    if (found == recording_->awaited.end() || found->call != call) return std::nullopt;
    if (found->kind == Task::Kind::copy) return TimelineItem{ItemKind::copy, found->row};
    return TimelineItem{found->kind == Task::Kind::kernel ? ItemKind::launch : ItemKind::memset, found->row};
}

std::optional<TimelineItem> Timeline::partner(TimelineItem item) const {
    const auto call = call_of(item);
    if (!call) return std::nullopt;
    if (item.kind != ItemKind::call) return TimelineItem{ItemKind::call, call.index};
    return first_work_[call.index].kind != ItemKind::call ? first_work_[call.index] : awaited_by(call);
}

std::vector<std::pair<TimelineItem, TimelineItem>> Timeline::arrows(TimelineItem item) const {
    const auto call = call_of(item);
    if (!call) return {};
    const TimelineItem from{ItemKind::call, call.index};
    if (item != from) return {{from, item}};
    std::vector<std::pair<TimelineItem, TimelineItem>> all;
    // Other streams' work lies between a call's own, but not this much of it.
    constexpr std::uint32_t farthest = 2000;
    const TimelineItem first = first_work_[call.index];
    const std::uint32_t end =
        first.kind == ItemKind::call ? 0 : std::min(count_of(first.kind), first.row + farthest);
    for (TimelineItem work = first; work.row < end && all.size() < most_arrows; ++work.row) {
        if (call_of(work) == call) all.emplace_back(from, work);
    }
    if (const auto awaited = awaited_by(call); awaited && call_of(*awaited) != call)
        all.emplace_back(from, *awaited);
    return all;
}

std::optional<GapRow> Timeline::cause_of(const Gap& gap) const {
    auto causes = gaps_by_site(*recording_->subject, *recording_->activity, gap.span, gap.process);
    const auto known = std::ranges::find_if(causes, [](const GapRow& it) { return it.site || it.range; });
    return known != causes.end() ? std::optional(std::move(*known)) : std::nullopt;
}

trace::Id<trace::Stack> Timeline::stack_of(TimelineItem item) const {
    if (item.kind == ItemKind::host) return host_[item.row].stack;
    if (item.kind == ItemKind::gap) return cause_of(gaps_[item.row]).value_or(GapRow{}).stack;
    if (item.kind == ItemKind::launch) return analysis::stack_of(*trace_, trace_->launches[item.row]);
    if (item.kind == ItemKind::copy && recording_) return recording_->subject->copies[item.row].stack;
    return trace_->stack_of(call_of(item));
}

}  // namespace pinscope::analysis
