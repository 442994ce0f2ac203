#include "core/analysis/process_work.hpp"

#include <span>

#include "core/analysis/near_search.hpp"

namespace pinscope::analysis {
namespace {

bool is_bookkeeping(trace::CallKind kind) {
    using enum trace::CallKind;
    return kind == poll || kind == device_alloc || kind == async_free || kind == event_record ||
           kind == stream_wait;
}

void add_times_between_stretches(const trace::Trace& trace, std::vector<ProcessWork>& all) {
    std::map<trace::Id<trace::Process>, Nanos> ends;
    for (const auto& [span, process] : trace.stretches) {
        const auto [end, is_first] = ends.try_emplace(process);
        if (!is_first && end->second < span.start)
            all[process.index].pauses.push_back({end->second, span.start});
        end->second = span.end;
    }
}

}  // namespace

trace::Id<trace::Stream> stream_of(const trace::Trace& trace, const DeviceOp& op) {
    if (op.kind == DeviceOp::Kind::copy) return trace.copies[op.row].stream;
    return op.kind == DeviceOp::Kind::kernel ? trace.launches[op.row].stream : trace.memsets[op.row].stream;
}

std::span<const DeviceOp> ProcessWork::ending_in(trace::Span span) const {
    static thread_local std::ptrdiff_t last_found = 0;  // Callers go in order of time.
    const auto first =
        search_near(ops, last_found, [&](const DeviceOp& op) { return op.span.end <= span.start; });
    return {first, gallop(first, ops.end(), [&](const DeviceOp& op) { return op.span.end <= span.end; })};
}

bool ProcessWork::launched_in(trace::Span span) const {
    static thread_local std::ptrdiff_t last_found = 0;
    const auto next = search_near(launch_times, last_found, [&](Nanos time) { return time < span.start; });
    return next != launch_times.end() && *next <= span.end;
}

bool ProcessWork::loaded_in(trace::Span span) const {
    const auto next = std::ranges::lower_bound(loads, span.start, {}, &trace::Span::start);
    return next != loads.end() && next->start <= span.end;
}

Nanos ProcessWork::programs_time(trace::Span span) const {
    Nanos time = span.duration();
    auto pause = std::ranges::lower_bound(pauses, span.start, {}, &trace::Span::start);
    for (pause -= pause != pauses.begin() ? 1 : 0; pause != pauses.end() && pause->start < span.end;
         ++pause) {
        time -= pause->overlap(span);
    }
    return std::max(time, Nanos::zero());
}

std::vector<ProcessWork> work_by_process(const trace::Trace& trace) {
    std::vector<ProcessWork> all(trace.processes.size());
    for (const auto& call : trace.calls) {
        ProcessWork& work = all[trace.process_of(call).index];
        if (!call.is_outside)
            (is_bookkeeping(call.kind) ? work.bookkeeping : work.calls).push_back(trace.calls.id_of(call));
    }
    add_times_between_stretches(trace, all);
    for (const auto& pause : trace.pauses)
        all[trace.threads[pause.thread].process.index].pauses.push_back(pause.span);

    if (all.size() == 1)
        all.front().ops.reserve(trace.copies.size() + trace.launches.size() + trace.memsets.size());
    const auto add_ops = [&](const auto& rows, DeviceOp::Kind kind) {
        std::vector<std::ptrdiff_t> earlier;
        earlier.reserve(all.size());
        for (const auto& work : all) earlier.push_back(std::ssize(work.ops));
        for (std::uint32_t row = 0; row < rows.size(); ++row) {
            all[trace.streams[rows[row].stream].process.index].ops.push_back(
                {rows[row].span, rows[row].call, row, kind});
        }
        const auto end = [](const DeviceOp& op) { return op.span.end; };
        for (std::size_t process = 0; process < all.size(); ++process) {
            auto& ops = all[process].ops;
            trace::sort_by(std::span(ops.begin() + earlier[process], ops.end()), end);
            std::ranges::inplace_merge(ops, ops.begin() + earlier[process], {}, end);
        }
    };
    add_ops(trace.copies, DeviceOp::Kind::copy);
    add_ops(trace.launches, DeviceOp::Kind::kernel);
    add_ops(trace.memsets, DeviceOp::Kind::memset);

    for (auto& work : all) {
        const auto start = [&](trace::Id<trace::Call> id) { return trace.calls[id].span.start; };
        trace::sort_by(work.calls, start);
        trace::sort_by(work.bookkeeping, start);
        trace::sort_by(work.pauses, &trace::Span::start);
        for (const auto id : work.calls) {
            const trace::Call& call = trace.calls[id];
            if (call.kind == trace::CallKind::launch || call.kind == trace::CallKind::graph_launch)
                work.launch_times.push_back(call.span.start);
            if (call.kind == trace::CallKind::load) work.loads.push_back(call.span);
        }
    }
    return all;
}

Nanos working_time(const trace::Trace& trace, std::span<const ProcessWork> processes) {
    Nanos longest{};
    for (const ProcessWork& work : processes) {
        Nanos time{};
        std::optional<Nanos> reached;
        for (const auto id : work.calls) {
            const trace::Call& call = trace.calls[id];
            if (call.kind == trace::CallKind::other) continue;
            // What comes just before a load is its compilation.
            const bool is_load = call.kind == trace::CallKind::load;
            if (reached) {
                if (!is_load && call.span.end > *reached)
                    time += work.programs_time({*reached, call.span.end});
                reached = std::max(*reached, call.span.end);
            } else if (!is_load) {
                time += call.span.duration();
                // Filling a buffer is start-up, whether it was pinned first or not.
                if (call.kind != trace::CallKind::pin) reached = call.span.end;
            }
        }
        if (!work.ops.empty())
            time += std::max(work.ops.back().span.end - reached.value_or(work.ops.front().span.start),
                             Nanos::zero());
        longest = std::max(longest, time);
    }
    return longest;
}

}  // namespace pinscope::analysis
