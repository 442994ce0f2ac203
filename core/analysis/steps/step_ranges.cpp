#include "core/analysis/steps/step_ranges.hpp"

#include <bit>
#include <utility>

#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

constexpr std::string_view profilers_name = "ProfilerStep#";

/// How surely a name is a step's, from the least.
enum class Naming : std::uint8_t { epoch, other, step, profilers };

struct RangeGroup {
    Naming naming = Naming::other;
    std::vector<trace::Span> spans;
};

/// Libraries mark their operators, and those are no step of the user's.
bool is_a_librarys(std::string_view name) {
    return contains(name, "::") || contains(name, ":#") || contains(name, "op_id =") ||
           contains(name, "seq =") || name.starts_with("nccl") || name.starts_with("TSL:") ||
           name.starts_with("Optimizer.") || contains(name, "DataLoader");
}

/// XLA's profiler puts hundreds of the runtime's spans among the user's, with nothing to tell them by.
bool has_xlas_spans(const trace::Trace& trace) {
    return std::ranges::any_of(trace.texts, [](const std::string& text) {
        return text.starts_with("PjitFunction(") || text == "ExecutorState::Process" ||
               text.starts_with("EagerExecute");
    });
}

/// XLA's own spans have a function's name, such as a jitted `step`, only beside one of these signs.
bool is_plainly_a_step(std::string_view name) {
    return contains(lower(name), "step") && name.find_first_of(":(/") == std::string_view::npos;
}

Naming naming_of(const std::string& name) {
    if (name == profilers_name) return Naming::profilers;
    const std::string words = lower(name);
    if (contains(words, "optim") || contains(words, "norm")) return Naming::other;
    if (contains(words, "step") || contains(words, "iter") || contains(words, "batch")) return Naming::step;
    return contains(words, "epoch") ? Naming::epoch : Naming::other;
}

std::map<std::string, RangeGroup> range_groups(const trace::Trace& trace, const ThreadGroups& threads) {
    std::map<std::string, RangeGroup> groups;
    std::vector<std::optional<RangeGroup*>> of_text(trace.texts.size());
    const bool is_xlas = has_xlas_spans(trace);
    for (const trace::Range& range : trace.ranges) {
        if (!range.name || !threads.has_leading_team[trace.threads[range.thread].process.index]) continue;
        auto& group = of_text[range.name.index];
        if (!group) {
            std::string name(trace.text(range.name));
            std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
            group = is_a_librarys(name) || (is_xlas && !is_plainly_a_step(name))
                        ? nullptr
                        : &groups.try_emplace(name, RangeGroup{naming_of(name), {}}).first->second;
        }
        if (*group == nullptr) continue;
        // Of ranges inside one another, the outer counts. Times in whole microseconds may overlap by one.
        auto& spans = (*group)->spans;
        if (spans.empty() || spans.back().end <= range.span.start + clock_error / 10)
            spans.push_back(range.span);
    }
    return groups;
}

bool marks_steps(const RangeGroup& group, const WorkPattern& pattern, std::size_t repeats) {
    if (group.naming == Naming::profilers) return true;
    WorkPattern::Places places;
    for (const trace::Span span : group.spans) places.push_back(pattern.place_of(span.start));
    if (places.size() < 2 || places.front() == places.back()) return false;
    if (group.naming == Naming::step) return true;
    // A range round each layer comes more often than the work repeats as a whole.
    if (repeats > 0 && (group.naming == Naming::epoch || 2 * places.size() > 3 * repeats)) return false;
    return pattern.regular_share(places) >= 0.5;
}

}  // namespace

std::optional<Steps> marked_steps(const trace::Trace& trace, const ThreadGroups& threads,
                                  const WorkPattern& pattern, std::size_t repeats) {
    auto groups = range_groups(trace, threads);
    std::erase_if(groups, [&](const auto& entry) { return !marks_steps(entry.second, pattern, repeats); });
    if (groups.empty()) return std::nullopt;
    // Of a step's parts, such as "data", "forward" and "backward", the first begins it.
    const auto& [name, group] = *std::ranges::max_element(groups, {}, [](const auto& entry) {
        const auto& spans = entry.second.spans;
        return std::tuple(entry.second.naming, std::bit_width(spans.size()), -spans.front().start,
                          spans.front().end);
    });

    Steps steps{
        .source = group.naming == Naming::profilers ? Steps::Source::profiler_steps : Steps::Source::ranges,
        .range = std::string(trim(name))};
    std::vector<Nanos> rests;
    for (const trace::Span span : group.spans) {
        if (!steps.all.empty())
            rests.push_back(span.start - std::exchange(steps.all.back().issued.end, span.start));
        steps.all.push_back({.issued = span});
    }
    // What follows a range belongs to its step, so the last one is given as much.
    if (!rests.empty())
        steps.all.back().issued.end += std::max(lab::summarise(std::move(rests)).low, Nanos::zero());
    return steps;
}

}  // namespace pinscope::analysis
