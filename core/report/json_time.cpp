#include "core/report/answer.hpp"
#include "core/report/budget_outline.hpp"
#include "core/report/json_values.hpp"

namespace pinscope::report {
namespace {

Json host_cause_json(const analysis::RecordingAnalysis& recording, const analysis::HostCause& cause) {
    const auto& trace = recording.trace();
    return {{"name", cause_name(recording, cause)},
            {"site", site_json(trace, cause.site)},
            {"inside", cause.inside ? Json(trace.code.frames[cause.inside].label()) : Json()},
            {"duration_ns", cause.time}};
}

Json slow_step_json(const analysis::RecordingAnalysis& recording, const analysis::SlowStep& step) {
    return {{"step", step.number},
            {"duration_ns", step.time},
            {"part", analysis::name(step.part)},
            {"extra_ns", step.growth},
            {"site", site_json(recording.trace(), step.host ? step.host->site : trace::Id<trace::Site>{})},
            {"extra_kernels", step.more_kernels},
            {"extra_transfers", step.more_copies},
            {"text", difference_of(recording, step)}};
}

Json steps_json(const analysis::RecordingAnalysis& recording) {
    const analysis::Steps& steps = *recording.steps;
    const auto [start_up, warm_up, teardown] = analysis::time_apart(steps, recording.subject->extent);
    const auto slow = recording.budget ? recording.budget->slow_steps : std::vector<analysis::SlowStep>();
    return {{"count", steps.all.size()},
            {"median_ns", steps.median()},
            {"mean_ns", steps.mean()},
            {"durations_ns",
             list_of(steps.all, [](const analysis::Step& step) { return Json(step.span.duration()); })},
            {"source",
             std::array{"profiler-steps", "ranges", "pattern"}.at(static_cast<std::size_t>(steps.source))},
            {"range", steps.range.empty() ? Json() : Json(steps.range)},
            {"first", steps.first_number},
            {"warm_up", steps.warm_up},
            {"start_up_ns", start_up},
            {"warm_up_ns", warm_up},
            {"teardown_ns", teardown},
            {"slow_count", recording.budget ? recording.budget->slow_step_count : 0},
            {"slow", list_of(slow, [&](const auto& step) { return slow_step_json(recording, step); })}};
}

}  // namespace

Json budget_json(const analysis::RecordingAnalysis& recording) {
    constexpr std::size_t most_causes = 20;
    if (!recording.budget) return nullptr;
    const analysis::TimeBudget& budget = *recording.budget;
    Json json{{"total_ns", budget.parts.total()}};
    for (const auto part : analysis::all_parts)
        json[std::string(analysis::name(part)) + "_ns"] = budget.parts[part];
    json["kernels_ran_ns"] = budget.kernels_ran;
    json["host"] = list_of(std::span(budget.host).first(std::min(budget.host.size(), most_causes)),
                           [&](const auto& cause) { return host_cause_json(recording, cause); });
    return json;
}

void add_time(Json& keys, const analysis::RecordingAnalysis& recording) {
    const auto& selection = recording.recording().selection;
    const std::string answer = answer_of(recording);
    keys["answer"] = answer.empty() ? Json() : Json(answer);
    keys["advice"] = recording.budget ? Json(first_advice(recording)) : Json();
    keys["bottleneck_advice"] = recording.budget ? bottleneck_advice_json(recording) : Json();
    keys["bottleneck"] =
        analysis::name(recording.budget ? recording.budget->bottleneck : analysis::Part::unknown);
    keys["steps"] = recording.steps ? steps_json(recording) : Json();
    keys["budget"] = budget_json(recording);
    keys["narrowed_to"] = selection ? Json(selection->label) : Json();
}

}  // namespace pinscope::report
