#include "core/advice/bottleneck_advice.hpp"

#include "core/analysis/findings/copy_usage.hpp"

namespace pinscope::advice {
namespace {

using analysis::GapRow;
using analysis::Part;
using analysis::RecordingAnalysis;

/// A cause that holds less than one part in so many is not worth a change to the program.
constexpr int notable_part = 10;
/// The shorter rows of gaps add up to little, and a large program has thousands.
constexpr std::ptrdiff_t most_rows = 100;
/// A graph of fewer kernels saves too few launches to pay for its own.
constexpr std::uint64_t fewest_kernels_in_a_step = 10;

/// From the first time that the host was seen at a row's place, to the last.
std::optional<trace::Span> extent_of(const trace::Trace& trace, const GapRow& row) {
    std::optional<trace::Span> extent;
    const auto add = [&](trace::Span span) { extent = {extent ? extent->start : span.start, span.end}; };
    if (row.range) {
        for (const trace::Range& range : trace.ranges) {
            if (range.name == row.range) add(range.span);
        }
        return extent;
    }
    const auto function_of = [&](trace::Id<trace::Frame> frame) {
        return frame && trace.code.frames[frame].is_python()
                   ? std::string_view(trace.code.frames[frame].function)
                   : "";
    };
    for (const trace::HostSample& sample : trace.samples) {
        if (trace.code.site_of(sample.stack) == row.site && sample.stack &&
            function_of(analysis::callee_of(trace.code, trace.code.stacks[sample.stack])) ==
                function_of(row.inside))
            add(sample.span);
    }
    return extent;
}

/// A save at the end, or a loader's first start, has no work that it could overlap.
bool comes_between_kernels(const trace::Trace& trace, const GapRow& row) {
    const auto extent = extent_of(trace, row);
    return extent &&
           std::ranges::any_of(trace::starting_in(trace.launches, extent), [&](const trace::Launch& it) {
               return it.call && trace.calls[it.call].span.start > extent->start;
           });
}

Situation situation_in(const RecordingAnalysis& recording, const GapRow& row) {
    // A loader that starts anew waits for a few batches after each start.
    constexpr std::uint64_t most_gaps_for_each = 4;
    Situation situation{.topic = idle_topic};
    if (row.stack) situation.stacks.push_back(row.stack);
    if (row.range) situation.ranges.push_back(recording.trace().text(row.range));
    for (const GapRow& other : *recording.gaps) {
        if (other.stack && other.site == row.site && other.gaps.size() > 1 &&
            other.gaps.size() * most_gaps_for_each >= row.gaps.size())
            situation.often.push_back(other.stack);
    }
    return situation;
}

void add_idle_advice(const RecordingAnalysis& recording, std::vector<BottleneckAdvice>& all) {
    const trace::Trace& trace = recording.trace();
    const analysis::TimeBudget& budget = *recording.budget;
    if (!recording.gaps || budget.parts[Part::host] * notable_part < budget.parts.total()) return;
    const Nanos whole = analysis::has_steady_gaps(recording.steps) ? budget.parts.total()
                                                                   : recording.subject->extent.duration();
    // The gaps of all processes are added up, and they run side by side.
    const auto processes = std::max<std::ptrdiff_t>(
        std::ranges::count_if(recording.subject->work, [](const auto& it) { return !it.ops.empty(); }), 1);

    std::map<std::string, std::pair<const GapRow*, BottleneckAdvice>> by_fix;
    for (const GapRow& row : *recording.gaps | std::views::take(most_rows)) {
        auto fixes = choose(trace.code, situation_in(recording, row));
        if (fixes.empty()) continue;
        auto& [longest, advice] = by_fix[fixes.front().id()];
        if (longest == nullptr) {
            longest = &row;
            advice = {Part::host, {}, row.site, {}, row.range, std::move(fixes)};
            if (row.inside && trace.code.frames[row.inside].owner >= trace::Owner::framework)
                advice.library_frame = row.inside;
        }
        advice.time += row.idle / processes;
    }
    for (auto& [id, cause] : by_fix) {
        auto& [longest, advice] = cause;
        if (advice.time * notable_part >= whole && comes_between_kernels(trace, *longest))
            all.push_back(std::move(advice));
    }
}

bool is_bound_by_launches(const RecordingAnalysis& recording) {
    const analysis::TimeBudget& budget = *recording.budget;
    const trace::Trace& trace = recording.trace();
    const auto in_graphs = std::ranges::count_if(trace.launches, [&](const trace::Launch& it) {
        return it.call && trace.calls[it.call].kind == trace::CallKind::graph_launch;
    });
    return analysis::has_steady_gaps(recording.steps) &&
           2 * budget.parts[Part::launches] > budget.parts.total() &&
           2 * budget.kernels_ran < budget.parts.total() && 2 * in_graphs < std::ssize(trace.launches) &&
           budget.kernels >=
               fewest_kernels_in_a_step * static_cast<std::uint64_t>(recording.steady_step_count());
}

/// A launch's stack may hold only Python, and then need not name the framework. None if nothing does.
std::optional<trace::Framework> launching_framework(const RecordingAnalysis& recording,
                                                    trace::Id<trace::Stack> id) {
    if (recording.recording().format == "kineto") return trace::Framework::pytorch;
    if (!id) return std::nullopt;
    const trace::Code& code = recording.trace().code;
    const trace::Stack& stack = code.stacks[id];
    const bool is_python = stack.site && code.frames[stack.frames.at(stack.site_depth)].is_python();
    if (stack.framework != trace::Framework::cpp || !is_python) return stack.framework;
    std::map<trace::Framework, std::size_t> seen;
    for (const trace::Stack& other : code.stacks) {
        if (other.framework != trace::Framework::cpp) ++seen[other.framework];
    }
    return seen.empty() ? std::nullopt : std::optional(analysis::most_usual(seen));
}

void add_launch_advice(const RecordingAnalysis& recording, std::vector<BottleneckAdvice>& all) {
    if (!is_bound_by_launches(recording)) return;
    const trace::Trace& trace = recording.trace();
    std::map<trace::Id<trace::Site>, std::size_t> by_site;
    std::map<trace::Id<trace::Site>, std::map<trace::Id<trace::Stack>, std::size_t>> stacks;
    for (const trace::Launch& launch : trace.launches) {
        const auto stack = trace.stack_of(launch.call);
        if (!stack) continue;
        ++by_site[trace.code.site_of(stack)];
        ++stacks[trace.code.site_of(stack)][stack];
    }
    const auto site = analysis::most_usual(by_site);
    const auto stack = analysis::most_usual(stacks[site]);
    const auto framework = launching_framework(recording, stack);
    if (!framework) return;
    Situation situation{.topic = launches_topic, .framework = *framework};
    if (stack) situation.stacks.push_back(stack);
    if (auto fixes = choose(trace.code, situation); !fixes.empty())
        all.push_back(
            {Part::launches, recording.budget->parts[Part::launches], site, {}, {}, std::move(fixes)});
}

}  // namespace

std::vector<BottleneckAdvice> bottleneck_advice(const RecordingAnalysis& recording) {
    std::vector<BottleneckAdvice> all;
    if (!recording.budget) return all;
    add_idle_advice(recording, all);
    add_launch_advice(recording, all);
    std::ranges::stable_sort(all, std::greater(), &BottleneckAdvice::time);
    return all;
}

}  // namespace pinscope::advice
