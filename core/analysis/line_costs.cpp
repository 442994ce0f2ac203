#include "core/analysis/line_costs.hpp"

#include <set>

namespace pinscope::analysis {
namespace {

using trace::Id;
using StackCost = std::pair<Id<trace::Stack>, LineCost>;

/// The costliest first.
std::vector<StackCost> stack_costs(const RecordingAnalysis& recording, std::span<const GapRow> gaps,
                                   std::optional<trace::Span> within) {
    const trace::Trace& trace = recording.trace();
    std::map<Id<trace::Stack>, LineCost> costs;
    for (const trace::Copy& copy : trace::starting_in(trace.copies, within)) {
        const auto row = static_cast<std::uint32_t>(&copy - trace.copies.data());
        const CopyFacts& facts = recording.subject->copies[row];
        if (facts.site && crosses_link(copy))
            costs[facts.stack] += {1, copy.bytes, facts.split.total() + staging_time(recording.staging, row)};
    }
    for (const GapRow& gap : gaps) {
        for (const auto& [stack, idle] : gap.by_stack) {
            if (trace.code.site_of(stack)) costs[stack].idle += idle;
        }
    }
    std::vector<StackCost> all(costs.begin(), costs.end());
    std::ranges::stable_sort(all, std::greater(), [](const StackCost& it) { return it.second.most(); });
    return all;
}

void add_callers(const trace::Code& code, const StackCost& path, CallerNode& root) {
    const trace::Stack& stack = code.stacks[path.first];
    CallerNode* node = &root;
    for (std::size_t depth = stack.site_depth + 1; depth < stack.frames.size(); ++depth) {
        const trace::Frame& frame = code.frames[stack.frames[depth]];
        if (frame.owner != trace::Owner::user) continue;
        auto caller = std::ranges::find_if(node->callers, [&](const CallerNode& it) {
            const trace::Frame& other = code.frames[it.frame];
            return std::tie(other.line, other.file, other.function) ==
                   std::tie(frame.line, frame.file, frame.function);
        });
        if (caller == node->callers.end())
            caller = node->callers.insert(caller, {root.site, path.first, stack.frames[depth]});
        node = &*caller;
        node->cost += path.second;
    }
}

void sort_tree(std::vector<CallerNode>& roots) {
    for (std::vector<std::vector<CallerNode>*> left{&roots}; !left.empty();) {
        std::vector<CallerNode>& nodes = *left.back();
        left.pop_back();
        std::ranges::stable_sort(nodes, std::greater(), [](const CallerNode& it) { return it.cost.most(); });
        for (CallerNode& node : nodes) left.push_back(&node.callers);
    }
}

}  // namespace

LineCosts line_costs(const RecordingAnalysis& recording, std::span<const GapRow> gaps,
                     std::optional<trace::Span> within) {
    const trace::Code& code = recording.trace().code;
    LineCosts costs;
    std::map<Id<trace::Site>, std::size_t> roots;
    for (const StackCost& path : stack_costs(recording, gaps, within)) {
        const trace::Stack& stack = code.stacks[path.first];
        const auto [place, is_new] = roots.try_emplace(stack.site, costs.tree.size());
        if (is_new) costs.tree.push_back({stack.site, path.first});
        costs.tree[place->second].cost += path.second;
        add_callers(code, path, costs.tree[place->second]);
        // A line that recurses counts once.
        std::set<LineCost*> lines;
        for (const auto id : stack.frames) {
            const trace::Frame& frame = code.frames[id];
            if (frame.line != 0 && code.sources.contains(frame.file))
                lines.insert(&costs.by_file[frame.file][frame.line]);
        }
        for (LineCost* line : lines) *line += path.second;
    }
    sort_tree(costs.tree);
    return costs;
}

}  // namespace pinscope::analysis
