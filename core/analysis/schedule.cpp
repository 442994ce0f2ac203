#include "core/analysis/schedule.hpp"

#include "core/analysis/graph/host_waits.hpp"
#include "core/analysis/steps/find_steps.hpp"

namespace pinscope::analysis {
namespace {

std::vector<trace::Span> parts_with_work(const trace::Trace& trace, const Schedule& schedule) {
    trace::Span work{Nanos::max(), Nanos::min()};
    for (const Task& task : schedule.graph.tasks) {
        const auto* call = trace.calls.find(task.call);
        if (!task.is_device_work() || call == nullptr || !schedule.threads.is_leading[call->thread.index])
            continue;
        work = {std::min(work.start, call->span.start), std::max({work.end, task.span.end, call->span.end})};
    }
    auto parts = recorded_parts(trace, schedule.threads);
    for (trace::Span& part : parts) part = {std::max(part.start, work.start), std::min(part.end, work.end)};
    std::erase_if(parts, [](trace::Span part) { return part.end <= part.start; });
    return parts;
}

}  // namespace

Schedule::Schedule(const Subject& subject, std::optional<Steps> picked)
    : activity(subject.trace()), graph(build_graph(subject)), staging(hidden_staging_of(subject, activity)) {
    const Handovers handovers = add_handovers(subject, activity, graph);
    threads = group_threads(subject, activity, graph, handovers);
    steps = picked ? std::move(picked) : find_steps(subject, graph, threads);
    if (!steps) {
        steady = parts_with_work(subject.trace(), *this);
        return;
    }
    add_paces(subject.trace(), activity, *steps, graph);
    steady.reserve(steps->all.size());
    for (const Step& step : steps->steady()) steady.push_back(step.span);
}

}  // namespace pinscope::analysis
