#include "core/model/inferred_sites.hpp"

#include <set>

#include "core/model/ownership.hpp"

namespace pinscope::trace {
namespace {

bool has_users_line(const Code& code, Id<Stack> id) {
    if (!code.site_of(id)) return false;
    const Stack& stack = code.stacks[id];
    const Frame& frame = code.frames[stack.frames[stack.site_depth]];
    return frame.line != 0 && (frame.owner == Owner::user || frame.file == "<string>");
}

/// Whether the frames inside the site run through a framework's code.
bool is_inside(const Code& code, const Stack& stack, Framework framework) {
    return std::ranges::any_of(std::span(stack.frames).first(stack.site_depth), [&](Id<Frame> id) {
        const Frame& frame = code.frames[id];
        return framework_at(frame.is_python() ? frame.file : frame.module) == framework;
    });
}

class CauseFinder {
public:
    explicit CauseFinder(const Trace& trace) : trace_(&trace), samples_(trace.threads.size()) {
        for (const HostSample& sample : trace.samples) samples_[sample.thread.index].push_back(&sample);
    }

    /// None if no line is likely, or several are.
    Id<Stack> choose(std::span<const Cause> causes) {
        const Code& code = trace_->code;
        const Framework framework = code.framework_of(trace_->stack_of(causes.front().call));
        Id<Stack> chosen;
        int best = 0;
        for (const Cause& cause : causes) {
            const int rank = likelihood(cause, framework);
            if (rank > best) chosen = cause.stack;
            if (rank == best && code.site_of(cause.stack) != code.site_of(chosen)) chosen = {};
            best = std::max(best, rank);
        }
        return best > 0 ? chosen : Id<Stack>{};
    }

private:
    int likelihood(const Cause& cause, Framework framework) {
        if (!trace_->code.site_of(cause.stack)) return 0;
        if (cause.kind == CauseKind::handed_over || waits_inside(cause.stack, framework)) return 2;
        // A framework's native code can be called straight from the user's line, and only a sample shows
        // that.
        const auto& samples = samples_[cause.thread.index];
        const Nanos time = trace_->calls[cause.call].span.start;
        const auto next =
            std::ranges::lower_bound(samples, time, {}, [](const HostSample* it) { return it->span.end; });
        if (next == samples.end() || (*next)->span.start > time) return 1;
        const Stack& sampled = trace_->code.stacks[(*next)->stack];
        const bool can_tell = sampled.site == trace_->code.site_of(cause.stack) &&
                              !trace_->code.frames[sampled.frames.front()].is_python();
        if (!can_tell) return 1;
        return waits_inside((*next)->stack, framework) ? 2 : 0;
    }

    bool waits_inside(Id<Stack> stack, Framework framework) {
        const auto [known, is_new] = inside_.try_emplace({stack, framework});
        if (is_new) known->second = is_inside(trace_->code, trace_->code.stacks[stack], framework);
        return known->second;
    }

    const Trace* trace_;
    std::vector<std::vector<const HostSample*>> samples_;
    std::map<std::pair<Id<Stack>, Framework>, bool> inside_;
};

using Function = std::pair<std::string, std::string>;
using Line = std::pair<std::string, std::uint32_t>;

/// What is done through one native function of the user's.
struct Wrapping {
    struct Caller {
        std::set<std::uint32_t> own_lines;
        std::set<std::pair<Address, Direction>> buffers;
    };
    std::map<Line, Caller> callers;
    std::vector<std::pair<Id<Stack>, std::size_t>> stacks;  ///< With the depth of each one's caller.
    bool does_more = false;

    /// One that is called to warm up and then in the loop copies the same buffers for both, and is no
    /// wrapper.
    [[nodiscard]] bool is_wrapper() const {
        const auto all = [&](auto test) {
            return std::ranges::all_of(callers, [&](const auto& entry) { return test(entry.second); });
        };
        return !does_more && all([](const Caller& it) { return it.own_lines.size() == 1; }) &&
               !all([&](const Caller& it) { return it.buffers == callers.begin()->second.buffers; });
    }
};

using BuffersByStack = std::map<Id<Stack>, std::set<std::pair<Address, Direction>>>;

BuffersByStack buffers_by_stack(const Trace& trace) {
    // Enough to tell one caller's buffers from another's.
    constexpr std::size_t most_kept = 4;
    BuffersByStack buffers;
    for (const Copy& copy : trace.copies) {
        const CopyRequest* request = trace.requests.find(copy.request);
        const auto stack = request != nullptr ? trace.stack_of(request->call) : Id<Stack>{};
        if (!stack) continue;
        auto& kept = buffers[stack];
        if (kept.size() < most_kept)
            kept.emplace(copy.direction == Direction::d2h ? request->destination : request->source,
                         copy.direction);
    }
    return buffers;
}

std::map<Function, Wrapping> wrappings_of(const Code& code, const BuffersByStack& buffers,
                                          const std::set<Id<Stack>>& launching) {
    // A template's instances have their arguments in their names.
    const auto function_of = [](const Frame& frame) {
        return Function{frame.file, frame.function.substr(0, frame.function.find('<'))};
    };
    std::map<Function, Wrapping> wrappings;
    for (const auto& [id, used] : buffers) {
        if (!has_users_line(code, id)) continue;
        const Stack& stack = code.stacks[id];
        const Frame& own = code.frames[stack.frames[stack.site_depth]];
        const auto caller = std::find_if(
            stack.frames.begin() + stack.site_depth + 1, stack.frames.end(),
            [&](Id<Frame> it) { return code.frames[it].owner == Owner::user && code.frames[it].line != 0; });
        if (own.is_python() || own.function.empty() || caller == stack.frames.end()) continue;
        Wrapping& wrapping = wrappings[function_of(own)];
        auto& from = wrapping.callers[{code.frames[*caller].file, code.frames[*caller].line}];
        from.own_lines.insert(own.line);
        from.buffers.insert(used.begin(), used.end());
        wrapping.stacks.emplace_back(id, caller - stack.frames.begin());
    }
    if (wrappings.empty()) return wrappings;
    for (const auto stack : launching) {
        for (const auto frame : code.stacks[stack].frames) {
            if (const auto found = wrappings.find(function_of(code.frames[frame])); found != wrappings.end())
                found->second.does_more = true;
        }
    }
    return wrappings;
}

}  // namespace

void adopt_causes(Trace& trace, std::span<const Cause> causes) {
    if (causes.empty()) return;
    CauseFinder finder(trace);
    std::map<std::pair<Id<Stack>, Id<Stack>>, Id<Stack>> joined;
    Code& code = trace.code;
    while (!causes.empty()) {
        const auto of_call = causes.first(static_cast<std::size_t>(
            std::ranges::find_if(causes, [&](const Cause& it) { return it.call != causes.front().call; }) -
            causes.begin()));
        causes = causes.subspan(of_call.size());
        auto& own = trace.calls[of_call.front().call].stack;
        const auto cause = has_users_line(code, own) ? Id<Stack>{} : finder.choose(of_call);
        if (!cause) continue;
        auto& row = joined[{own, cause}];
        if (!row) {
            auto frames = own ? code.stacks[own].frames : std::vector<Id<Frame>>();
            const std::size_t inner = frames.size();
            frames.insert(frames.end(), code.stacks[cause].frames.begin(), code.stacks[cause].frames.end());
            row = code.stacks.add(code.make_stack(std::move(frames), inner));
            code.stacks[row].is_inferred = true;
        }
        own = row;
    }
}

void pass_over_copy_wrappers(Trace& trace) {
    Code& code = trace.code;
    const auto is_native_line = [](const Frame& it) { return !it.is_python() && it.owner == Owner::user; };
    if (std::ranges::none_of(code.frames, is_native_line)) return;
    const BuffersByStack buffers = buffers_by_stack(trace);
    std::set<Id<Stack>> launching;
    for (const Call& call : trace.calls) {
        if (call.stack && (call.kind == CallKind::launch || call.kind == CallKind::graph_launch))
            launching.insert(call.stack);
    }
    // A wrapper may be wrapped in its turn.
    constexpr int deepest = 4;
    for (int round = 0; round < deepest; ++round) {
        for (const auto& [function, wrapping] : wrappings_of(code, buffers, launching)) {
            if (!wrapping.is_wrapper()) continue;
            for (const auto& [stack, caller] : wrapping.stacks) {
                code.stacks[stack] = code.make_stack(code.stacks[stack].frames, caller);
                code.stacks[stack].is_wrapped = true;
            }
        }
    }
}

}  // namespace pinscope::trace
