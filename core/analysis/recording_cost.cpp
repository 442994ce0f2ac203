#include "core/analysis/recording_cost.hpp"

#include <fmt/format.h>

namespace pinscope::analysis {
namespace {

/// Of a copy, kernel or memset. docs/figures.md holds this against what recording is measured to cost.
constexpr Nanos cupti_for_each_record = std::chrono::microseconds(4);
/// For the callbacks of a copy and its wait.
constexpr Nanos cupti_for_each_untimed_copy = std::chrono::microseconds(2);

}  // namespace

std::string RecordingCost::describe() const {
    return fmt::format(
        "Recording cost the program an estimated {}, {:.1f}% of the {} recorded: {} measured in the tracer, "
        "and {} "
        "inferred for CUPTI. Less is lost where the program waits for the GPU.",
        format_duration(total()), std::min(100.0, 100 * as_double(total()) / as_double(recorded)),
        format_duration(recorded), format_duration(measured), format_duration(inferred));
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
        const auto records = std::ssize(work.ops);
        const trace::Span life{trace.calls[work.calls.front()].span.start,
                               trace.calls[work.calls.back()].span.end};
        const RecordingCost cost{
            .measured = *in_callbacks + hashing[process],
            .inferred = records * (trace.times_copies ? cupti_for_each_record : cupti_for_each_untimed_copy),
            .recorded = work.programs_time(life) + hashing[process]};
        if (records > 0 && cost.recorded > Nanos::zero() && (!dearest || cost.total() > dearest->total()))
            dearest = cost;
    }
    return dearest;
}

}  // namespace pinscope::analysis
