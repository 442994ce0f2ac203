#include "core/analysis/unseen_work.hpp"

namespace pinscope::analysis {

void add_unseen_work(const trace::Trace& trace, const CostModel& costs, ProcessWork& work) {
    using namespace std::chrono_literals;
    std::vector<DeviceOp> unseen;
    const auto infer = [&](Nanos called, Nanos went_on, Nanos usual_delay) {
        const auto earlier = work.ending_in({called, went_on});
        const Nanos from = earlier.empty() ? called : earlier.back().span.end;
        if (went_on - from <= usual_delay + clock_error) return;
        // It must count as queued before the call.
        unseen.push_back({.span = {from - 1ns, went_on - 1us}, .kind = DeviceOp::Kind::unseen});
        work.launch_times.push_back(called - 1ns);
    };
    for (const DeviceOp& op : work.ops) {
        if (!op.call || op.kind != DeviceOp::Kind::copy) continue;
        const trace::Copy& copy = trace.copies[op.row];
        // The driver stages this much of an upload before the GPU begins.
        constexpr Bytes first_piece = 2_MiB;
        const bool is_staged =
            copy.host_kind == trace::HostKind::pageable && copy.direction == trace::Direction::h2d;
        infer(trace.calls[op.call].span.start, op.span.start,
              is_staged ? 2 * costs.pageable_copy(copy.direction, std::min(copy.bytes, first_piece)) : 0ns);
    }
    for (const auto id : work.calls) {
        const trace::Call& call = trace.calls[id];
        if (call.kind == trace::CallKind::wait) infer(call.span.start, call.span.end, 0ns);
    }
    work.ops.insert(work.ops.end(), unseen.begin(), unseen.end());
    trace::sort_by(work.ops, [](const DeviceOp& op) { return op.span.end; });
    std::ranges::sort(work.launch_times);
}

}  // namespace pinscope::analysis
