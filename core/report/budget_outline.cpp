#include "core/report/budget_outline.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/report/answer.hpp"
#include "core/report/recording_tables.hpp"

namespace pinscope::report {
namespace {

using analysis::Part;

void add_slow_steps(Outline& outline, const analysis::RecordingAnalysis& recording) {
    const analysis::TimeBudget& budget = *recording.budget;
    Table table{.columns = {{"step"}, {"time"}, {"against the median step", Table::Align::left}}};
    for (const auto& step : budget.slow_steps)
        table.rows.push_back(
            {std::to_string(step.number), format_duration(step.time), difference_of(recording, step)});
    outline.table(budget.slow_step_count > budget.slow_steps.size()
                      ? fmt::format("The slowest of {} slow steps", budget.slow_step_count)
                      : "Slow steps",
                  std::move(table));
    if (auto sketch = analysis::slowest_sketch(recording))
        outline.blocks.emplace_back(
            SketchPicture{"The slowest: " + title_of(*sketch), {{"", std::move(*sketch)}}});
}

/// The steps that a range begins and ends with, if it does.
std::span<const analysis::Step> steps_of(const analysis::RecordingAnalysis& recording, trace::Span range) {
    if (!recording.steps) return {};
    const auto& all = recording.steps->all;
    const auto first =
        std::ranges::find(all, range.start, [](const analysis::Step& it) { return it.span.start; });
    const auto last =
        std::ranges::find(first, all.end(), range.end, [](const analysis::Step& it) { return it.span.end; });
    return last != all.end() ? std::span(first, last + 1) : std::span<const analysis::Step>();
}

std::string main_part_of(const analysis::RecordingAnalysis& recording, const analysis::Breakdown& part) {
    const analysis::TimeParts& parts = *part.parts;
    const Part most = std::ranges::max(analysis::all_parts, {}, [&](Part it) { return parts[it]; });
    const bool has_cause =
        most == Part::host && !part.host.empty() && 3 * part.host.front().time > parts[most];
    return fmt::format(
        "{} goes on {}.", format_duration(has_cause ? part.host.front().time : parts[most]),
        has_cause ? cause_name(recording, part.host.front()) : std::string(part_in_words(most)));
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
    std::vector<std::string> parts{fmt::format(
        "{} more in {}", format_duration(step.host ? std::min(step.growth, step.host->time) : step.growth),
        step.part == Part::host ? host : part)};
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

analysis::TimeParts parts_of_a_step(const analysis::RecordingAnalysis& recording) {
    analysis::TimeParts parts = recording.budget->parts;
    for (const Part part : analysis::all_parts) parts[part] /= recording.steady_step_count();
    return parts;
}

BudgetPicture budget_picture(const analysis::RecordingAnalysis& recording) {
    return {recording.steps ? "A step's time" : "The time", {{"", parts_of_a_step(recording)}}};
}

std::string budget_title(const analysis::RecordingAnalysis& recording, const analysis::Breakdown& part) {
    if (!part.range) {
        const std::string time = format_duration(parts_of_a_step(recording).total());
        if (!recording.steps) return fmt::format("Where the {} of work go", time);
        return fmt::format("Where a step's {} go, on average over {}", time,
                           counted(recording.steps->steady().size(), "steady step", "steady steps"));
    }
    const std::string name = name_of(recording, *part.range);
    if (!part.parts)
        return fmt::format("There is no budget for {}, which lies outside the steady state", name);
    return 100 * part.parts->total() > 99 * part.range->duration()
               ? fmt::format("Where the time of {} goes", name)
               : fmt::format("Where {} go: the part of {} that lies in the steady state",
                             format_duration(part.parts->total()), name);
}

std::string budget_key(const analysis::RecordingAnalysis& recording) {
    const analysis::TimeBudget& budget = *recording.budget;
    const char* const key =
        "The parts lie along the critical path, so work that ran beside it is in none of them.";
    if (20 * (budget.kernels_ran - budget.parts[Part::kernels]) < budget.parts.total()) return key;
    return fmt::format(
        "{} With those beside it, kernels ran for {:.0f}% of the time.", key,
        std::min(100.0, 100 * as_double(budget.kernels_ran) / as_double(budget.parts.total())));
}

void add_steps(Outline& outline, const analysis::RecordingAnalysis& recording) {
    auto sketch = analysis::typical_sketch(recording);
    if (recording.steps) {
        outline.heading("Steps");
        outline.say(describe_steps(recording));
    }
    if (const auto& budget = recording.budget; budget && 100 * budget->in_tracer >= budget->parts.total())
        outline.say(fmt::format("Hashing for --deep takes {:.0f}% of the time, and is in the unknown part.",
                                100 * as_double(budget->in_tracer) / as_double(budget->parts.total())));
    if (sketch)
        outline.blocks.emplace_back(
            SketchPicture{(recording.steps ? "A typical step: " : "The timeline: ") + title_of(*sketch),
                          {{"", std::move(*sketch)}}});
    if (recording.steps && recording.steps->all.size() > 1) outline.blocks.emplace_back(strip_of(recording));
    if (recording.budget) add_slow_steps(outline, recording);
}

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

std::vector<Table::Column> step_columns() {
    return {{"step"},
            {"time"},
            {"kernels"},
            {"transfers"},
            {"launches"},
            {"host"},
            {"against the median step", Table::Align::left}};
}

std::vector<std::string> step_cells(const analysis::RecordingAnalysis& recording, std::size_t step) {
    const analysis::Steps& steps = *recording.steps;
    const std::size_t number = steps.first_number + step;
    std::vector<std::string> cells{std::to_string(number),
                                   format_duration(steps.all.at(step).span.duration())};
    const bool has_parts = recording.budget && step >= steps.warm_up;
    for (const Part part : {Part::kernels, Part::transfers, Part::launches, Part::host}) {
        const Nanos time =
            has_parts ? recording.budget->path->steps.at(step - steps.warm_up)[part] : Nanos::zero();
        cells.push_back(has_parts ? time_cell(time) : "-");
    }
    cells.emplace_back(step < steps.warm_up ? "warm-up" : "");
    if (!has_parts) return cells;
    if (steps.all[step].span.duration() > recording.budget->slow_from) cells.back() = "slow";
    const auto& slow = recording.budget->slow_steps;
    if (const auto found = std::ranges::find(slow, number, &analysis::SlowStep::number); found != slow.end())
        cells.back() = difference_of(recording, *found);
    return cells;
}

std::string gap_table_key(const analysis::RecordingAnalysis& recording) {
    return fmt::format("This is each line's share of the gaps of {} or more, {}.",
                       format_duration(analysis::shortest_gap),
                       analysis::has_steady_gaps(recording.steps) ? "in the steady steps"
                                                                  : "from the GPU's first work to its last");
}

void add_gaps(Outline& outline, const analysis::RecordingAnalysis& recording) {
    constexpr std::size_t most_gaps = 20;
    if (Table gaps = main_gap_table(recording); !gaps.rows.empty()) {
        outline.table("While the GPU was idle", std::move(gaps), most_gaps);
        outline.say(gap_table_key(recording), Tone::aside);
    }
}

std::string name_of(const analysis::RecordingAnalysis& recording, trace::Span range) {
    const auto steps = steps_of(recording, range);
    if (steps.empty()) return "the selected " + format_duration(range.duration());
    const std::size_t first =
        recording.steps->first_number + static_cast<std::size_t>(steps.data() - recording.steps->all.data());
    return steps.size() == 1 ? fmt::format("step {}", first)
                             : fmt::format("steps {}..{}", first, first + steps.size() - 1);
}

std::string describe_range(const analysis::RecordingAnalysis& recording, const analysis::Breakdown& part) {
    const trace::Span range = *part.range;
    std::string text = "In " + name_of(recording, range);
    if (steps_of(recording, range).size() == 1) {
        const double times =
            as_double(range.duration()) / std::max(as_double(recording.steps->median()), 1.0);
        text += fmt::format(" ({}{})", format_duration(range.duration()),
                            times >= 1.2 ? ", " + format_factor(times) + " the median" : "");
    }
    // The budget covers only the steady state.
    const bool has_budget = part.parts && 2 * part.parts->total() > range.duration();
    const auto steps = steps_of(recording, range);
    const auto early = steps.size() == 1 ? analysis::transfers_ahead_of(recording.trace(), steps.front()) : 0;
    return fmt::format(
        "{}: {}{}{}", text, has_budget ? main_part_of(recording, part) + ' ' : "",
        early > 0 ? fmt::format("The host ran ahead, so {} crossed before it. ",
                                counted(early, "transfer of this step's", "transfers of this step's"))
                  : "",
        analysis::describe(part.sites));
}

}  // namespace pinscope::report
