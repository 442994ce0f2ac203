#include "core/analysis/recording_cost.hpp"

#include <fmt/format.h>

#include <utility>

namespace pinscope::analysis {
namespace {

// docs/figures.md holds these against what recording is measured to cost.
/// For a call that leaves a record, with the program's own code in the caches.
constexpr Nanos cupti_for_each_record = std::chrono::microseconds(4);
/// For the callbacks of a copy and its wait.
constexpr Nanos cupti_for_each_untimed_copy = std::chrono::microseconds(2);
/// Calls that come close together find CUPTI in the caches, and it takes no more than this part of their
/// time.
constexpr int at_most_one_part_in = 5;
constexpr int untimed_at_most_one_part_in = 30;

/// Gives each call that CUPTI keeps a record of, with what that is inferred to cost.
void for_each_recorded_call(const trace::Trace& trace, const ProcessWork& work, const auto& visit) {
    using enum trace::CallKind;
    const Nanos each = trace.times_copies ? cupti_for_each_record : cupti_for_each_untimed_copy;
    const int parts = trace.times_copies ? at_most_one_part_in : untimed_at_most_one_part_in;
    Nanos previous{};
    for (const auto id : work.calls) {
        const trace::Call& call = trace.calls[id];
        if (call.kind == copy || call.kind == async_copy || call.kind == launch ||
            call.kind == graph_launch || call.kind == memset)
            visit(id, std::min(each, (call.span.start - std::exchange(previous, call.span.start)) / parts));
    }
}

Nanos time_in_cupti(const trace::Trace& trace, const ProcessWork& work) {
    Nanos time{};
    for_each_recorded_call(trace, work, [&](trace::Id<trace::Call> /*call*/, Nanos cost) { time += cost; });
    return time;
}

}  // namespace

std::string RecordingCost::describe() const {
    return fmt::format(
        "Recording cost the program an estimated {}, {:.1f}% of the {} recorded: {} measured in the tracer, "
        "and {} "
        "inferred for CUPTI. Less is lost where the program waits for the GPU.",
        format_duration(total()), std::min(100.0, 100 * as_double(total()) / as_double(recorded)),
        format_duration(recorded), format_duration(measured), format_duration(inferred));
}

std::vector<Nanos> tracing_time_by_call(const Subject& subject) {
    const auto& trace = subject.trace();
    std::vector<Nanos> times;
    for (std::uint32_t process = 0; process < trace.processes.size(); ++process) {
        if (!trace.processes[{process}].tracer_time) continue;
        times.resize(trace.calls.size());
        for_each_recorded_call(trace, subject.work[process], [&](trace::Id<trace::Call> call, Nanos cost) {
            times[call.index] = std::min(cost, trace.calls[call].span.duration() / 2);
        });
    }
    return times;
}

std::optional<RecordingCost> cost_of_recording(const Subject& subject) {
    const auto& trace = subject.trace();
    std::vector<Nanos> hashing(trace.processes.size());
    for (const auto& pause : trace.pauses)
        hashing[trace.threads[pause.thread].process.index] += pause.span.duration();

    std::optional<RecordingCost> dearest;
    for (std::uint32_t process = 0; process < trace.processes.size(); ++process) {
        const ProcessWork& work = subject.work[process];
        const auto in_callbacks = trace.processes[{process}].tracer_time;
        if (!in_callbacks || work.calls.empty()) continue;
        const trace::Span life{trace.calls[work.calls.front()].span.start,
                               trace.calls[work.calls.back()].span.end};
        const RecordingCost cost{.measured = *in_callbacks + hashing[process],
                                 .inferred = time_in_cupti(trace, work),
                                 .recorded = work.programs_time(life) + hashing[process]};
        if (!work.ops.empty() && cost.recorded > Nanos::zero() &&
            (!dearest || cost.total() > dearest->total()))
            dearest = cost;
    }
    return dearest;
}

}  // namespace pinscope::analysis
