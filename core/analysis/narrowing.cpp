#include "core/analysis/narrowing.hpp"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "core/analysis/schedule.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/model/trace_part.hpp"

namespace pinscope::analysis {
namespace {

format::Recording part_of(format::Recording recording, std::vector<trace::Stretch> stretches,
                          const std::string& label) {
    auto part = std::make_shared<trace::Trace>(trace::part_of(*recording.trace, std::move(stretches)));
    const auto work_in = [](const trace::Trace& it) {
        return static_cast<double>(it.copies.size() + it.launches.size());
    };
    const double share = work_in(*part) / std::max(work_in(*recording.trace), 1.0);
    const auto& earlier = recording.selection;
    recording.selection = earlier ? format::Selection{label + " of " + earlier->label, share * earlier->share}
                                  : format::Selection{label, share};
    recording.trace = std::move(part);
    return recording;
}

[[noreturn]] void refuse_range(const trace::Trace& trace, const std::string& name) {
    constexpr std::size_t most_named = 12;
    std::set<std::string_view> seen;
    std::vector<std::string> names;
    for (const trace::Range& range : trace.ranges) {
        if (seen.insert(trace.text(range.name)).second && names.size() < most_named)
            names.push_back(fmt::format("'{:.60}'", trace.text(range.name)));
    }
    if (seen.size() > names.size()) names.push_back(fmt::format("{} more", seen.size() - names.size()));
    throw InputError(
        fmt::format("there is no range named '{}': the recording has {}", name,
                    names.empty() ? "no ranges. Mark one with NVTX, or use --steps" : join_as_prose(names)));
}

format::Recording within_range(const format::Recording& recording, const std::string& name) {
    const auto& trace = *recording.trace;
    std::vector<trace::Stretch> stretches;
    for (const trace::Range& range : trace.ranges) {
        if (trace.text(range.name) == name)
            stretches.push_back({range.span, trace.threads[range.thread].process});
    }
    if (stretches.empty()) refuse_range(trace, name);
    return part_of(recording, std::move(stretches), fmt::format("the range '{}'", name));
}

Narrowed within_steps(const format::Recording& recording, Narrowing::StepNumbers numbers) {
    auto steps = Schedule(Subject(recording)).steps;
    if (!steps) throw InputError("nothing repeats in this recording, so it has no steps to pick from");
    auto& all = steps->all;
    if (numbers.first >= all.size()) {
        throw InputError(fmt::format("there is no step {}: the recording has {}, 0..{}", numbers.first,
                                     counted(all.size(), "step", "steps"), all.size() - 1));
    }
    const std::size_t last = std::min(numbers.last.value_or(all.size()), all.size() - 1);
    all.resize(last + 1);
    all.erase(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(numbers.first));
    steps->first_number = numbers.first;
    steps->warm_up = 0;
    std::vector<trace::Stretch> stretches;
    stretches.reserve(recording.trace->processes.size());
    for (std::uint32_t process = 0; process < recording.trace->processes.size(); ++process)
        stretches.push_back({{all.front().issued.start, all.back().issued.end}, {process}});
    const std::string label = last == numbers.first ? fmt::format("step {}", last)
                                                    : fmt::format("steps {}..{}", numbers.first, last);
    return {part_of(recording, std::move(stretches), label), std::move(steps)};
}

}  // namespace

Narrowing::StepNumbers Narrowing::StepNumbers::parse(std::string_view text) {
    const auto number_in = [&](std::string_view digits) {
        digits = trim(digits);
        std::size_t number = 0;
        if (const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), number);
            problem != std::errc() || end != digits.end())
            throw InputError(fmt::format(
                "'{}' names no steps: write them as 100..110, 100.. or 7, counting from 0", text));
        return number;
    };
    const auto dots = text.find("..");
    StepNumbers numbers{.first = dots == 0 && text.size() > 2 ? 0 : number_in(text.substr(0, dots))};
    if (dots == std::string_view::npos) numbers.last = numbers.first;
    if (dots != std::string_view::npos && dots + 2 < text.size())
        numbers.last = number_in(text.substr(dots + 2));
    if (numbers.last && *numbers.last < numbers.first)
        throw InputError(fmt::format("the steps {} end before they begin", text));
    return numbers;
}

Narrowed narrow(const format::Recording& recording, const Narrowing& narrowing) {
    const format::Recording ranged = narrowing.range ? within_range(recording, *narrowing.range) : recording;
    return narrowing.steps ? within_steps(ranged, *narrowing.steps) : Narrowed{ranged, std::nullopt};
}

}  // namespace pinscope::analysis
