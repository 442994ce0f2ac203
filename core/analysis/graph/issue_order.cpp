#include "core/analysis/graph/issue_order.hpp"

#include <ranges>

namespace pinscope::analysis {

IssueOrder issue_order(const trace::Trace& trace, std::span<const ProcessWork> processes) {
    IssueOrder order;
    const auto place = [&](trace::Id<trace::Call> call) {
        return std::pair(trace.calls[call].span.start, call);
    };
    order.calls.reserve(trace.calls.size());
    order.work.reserve(trace.copies.size() + trace.launches.size() + trace.memsets.size());
    std::vector<Nanos> next_given(trace.streams.size(), Nanos::max());
    for (std::uint32_t process = 0; process < processes.size(); ++process) {
        const ProcessWork& work = processes[process];
        std::ranges::merge(work.calls, work.bookkeeping, std::back_inserter(order.calls), {}, place, place);
        for (std::uint32_t op = 0; op < work.ops.size(); ++op) {
            const auto call = work.ops[op].call;
            order.work.push_back(
                {.call = call && !trace.calls[call].is_outside ? call : trace::Id<trace::Call>{},
                 .process = {process},
                 .op = op});
        }
        // Work with no call was given before the work that follows it in its stream.
        for (auto& it : std::span(order.work).last(work.ops.size()) | std::views::reverse) {
            Nanos& next = next_given[stream_of(trace, work.ops[it.op]).index];
            it.given = it.call ? trace.calls[it.call].span.start
                               : std::min(work.ops[it.op].span.start, next - Nanos(1));
            next = it.given;
        }
    }
    trace::sort_by(order.calls, place);
    trace::sort_by(order.work, [&](const IssueOrder::Work& it) {
        return std::tuple(it.given, it.call, processes[it.process.index].ops[it.op].span.start);
    });
    return order;
}

}  // namespace pinscope::analysis
