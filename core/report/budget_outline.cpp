#include "core/report/budget_outline.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/report/answer.hpp"
#include "core/report/recording_tables.hpp"

namespace pinscope::report {
namespace {

using analysis::Part;

std::string describe_steps(const analysis::RecordingAnalysis& recording) {
    const analysis::Steps& steps = *recording.steps;
    std::string text =
        fmt::format("{}, from {}. The median takes {}.", counted(steps.all.size(), "step", "steps"),
                    source_of(steps), format_duration(steps.median()));
    const auto [start_up, warm_up, teardown] = analysis::time_apart(steps, recording.subject->extent);
    std::vector<std::string> apart;
    // Less is only the first call, or the last wait.
    const Nanos least = std::chrono::milliseconds(1);
    if (start_up >= least) apart.push_back(format_duration(start_up) + " of start-up");
    if (steps.warm_up > 0)
        apart.push_back(fmt::format("{} of warm-up in {}", format_duration(warm_up),
                                    counted(steps.warm_up, "step", "steps")));
    if (teardown >= least) apart.push_back(format_duration(teardown) + " of teardown");
    return apart.empty() || recording.recording().selection
               ? text
               : fmt::format("{} Set apart: {}.", text, join_as_prose(apart));
}

std::string_view part_colour(Part part) {
    return std::array<std::string_view, 5>{kernel_colour, "#8E4FA8", "#3B7F8C", "#9A6A00", "#8F949B"}.at(
        static_cast<std::size_t>(part));
}

}  // namespace

std::string source_of(const analysis::Steps& steps) {
    using enum analysis::Steps::Source;
    if (steps.source == pattern) return "the pattern of GPU work";
    return steps.source == profiler_steps ? "the profiler's own"
                                          : fmt::format("the ranges named '{}'", steps.range);
}

std::string difference_of(const analysis::RecordingAnalysis& recording, const analysis::SlowStep& step) {
    std::string_view part =
        step.part == Part::unknown ? "time that is not explained" : analysis::name(step.part);
    const std::string host = step.host ? cause_name(recording, *step.host) : "host work";
    std::vector<std::string> parts{
        fmt::format("{} more in {}", format_duration(step.growth), step.part == Part::host ? host : part)};
    const auto add_count = [&](std::int64_t more, std::string_view one, std::string_view many) {
        if (more != 0)
            parts.push_back(fmt::format("{} {} {}", std::abs(more), more > 0 ? "more" : "fewer",
                                        std::abs(more) == 1 ? one : many));
    };
    add_count(step.more_copies, "transfer", "transfers");
    add_count(step.more_kernels, "kernel", "kernels");
    if (step.loaded_code) parts.emplace_back("code was loaded");
    return join(parts, "; ");
}

Bars budget_bars(const analysis::RecordingAnalysis& recording) {
    const analysis::TimeParts& parts = recording.budget->parts;
    const auto steps = recording.steady_step_count();
    Bars bars{.title = recording.steps ? "A step's time" : "The time"};
    for (const Part part : analysis::all_parts) {
        bars.bars.push_back(
            {.label = std::string(analysis::name(part)),
             .amount = as_double(parts[part]),
             .shown = fmt::format("{}, {:.0f}%",
                                  parts[part] > Nanos::zero() ? format_duration(parts[part] / steps) : "0",
                                  100 * as_double(parts[part]) / as_double(parts.total())),
             .own_colour = part_colour(part)});
    }
    return bars;
}

void add_budget(Outline& outline, const analysis::RecordingAnalysis& recording) {
    if (!recording.budget) return;
    outline.blocks.emplace_back(budget_bars(recording));
    if (recording.steps) outline.say(describe_steps(recording));
    if (const auto& budget = *recording.budget; 100 * budget.in_tracer >= budget.parts.total())
        outline.say(fmt::format("Hashing for --deep takes {:.0f}% of the time, and is in the unknown part.",
                                100 * as_double(budget.in_tracer) / as_double(budget.parts.total())));
    outline.say("The parts lie along the critical path, so work that ran beside it is in none of them.",
                Tone::aside);
}

void add_time_details(Outline& outline, const analysis::RecordingAnalysis& recording) {
    constexpr std::size_t most_gaps = 20;
    if (recording.budget && !recording.budget->slow_steps.empty()) {
        const analysis::TimeBudget& budget = *recording.budget;
        Table table{.columns = {{"step"}, {"time"}, {"against the median step", Table::Align::left}}};
        for (const auto& step : budget.slow_steps)
            table.rows.push_back(
                {std::to_string(step.number), format_duration(step.time), difference_of(recording, step)});
        outline.table(budget.slow_step_count > budget.slow_steps.size()
                          ? fmt::format("The slowest of {} slow steps", budget.slow_step_count)
                          : "Slow steps",
                      std::move(table));
    }
    if (Table gaps = gap_table(recording); !gaps.rows.empty()) {
        outline.table("While the GPU was idle", std::move(gaps), most_gaps);
        outline.say(
            fmt::format("This is what the host did in gaps of {} or more, {}.",
                        format_duration(analysis::shortest_gap),
                        analysis::has_steady_gaps(recording.steps) ? "in the steady steps"
                                                                   : "from the GPU's first work to its last"),
            Tone::aside);
    }
}

}  // namespace pinscope::report
