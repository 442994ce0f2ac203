#include "core/analysis/gpu_gaps.hpp"

#include <utility>

namespace pinscope::analysis {
namespace {

using trace::Id;

/// The interpreter's ways of making a call, and PyTorch's decorators.
bool only_calls_on(std::string_view function) {
    constexpr std::array prefixes{"_Py",  "Py",      "cfunction_",    "method_",          "slot_",
                                  "wrap", "do_call", "call_function", "decorate_context", "reraise_"};
    return function.empty() ||
           std::ranges::any_of(prefixes, [&](const char* it) { return function.starts_with(it); });
}

/// The way into a framework says most, such as a loader's `__next__` deep inside a trainer's `fit`.
Id<trace::Frame> callee_of(const trace::Code& code, const trace::Stack& stack) {
    Id<trace::Frame> nearest;
    for (std::size_t depth = stack.site_depth; depth-- > 0;) {
        const trace::Frame& frame = code.frames[stack.frames[depth]];
        if (only_calls_on(frame.function)) continue;
        // A private function is a wrapper round the one that the user knows.
        const bool is_private = frame.function.starts_with('_') && !frame.function.ends_with("__");
        if (frame.owner == trace::Owner::framework && !is_private) return stack.frames[depth];
        if (!nearest) nearest = stack.frames[depth];
    }
    return nearest;
}

class GapRows {
public:
    explicit GapRows(const trace::Code& code) : code_(&code), row_of_stack_(code.stacks.size()) {}

    /// To the gap in hand.
    void add(Id<trace::Stack> stack, Nanos time) {
        if (time <= Nanos::zero()) return;
        Sums& sums = stack ? sums_of(stack) : rows_[{}];
        if (sums.in_this_gap == Nanos::zero()) touched_.push_back(&sums);
        sums.in_this_gap += time;
        sums.by_stack[stack] += time;
    }

    void end_gap() {
        for (Sums* sums : std::exchange(touched_, {})) {
            const Nanos time = std::exchange(sums->in_this_gap, Nanos::zero());
            ++sums->row.count;
            sums->row.idle += time;
            sums->row.longest = std::max(sums->row.longest, time);
        }
    }

    std::vector<GapRow> longest_first() && {
        std::vector<GapRow> all;
        for (auto& [key, sums] : rows_) {
            sums.row.stack =
                std::ranges::max_element(sums.by_stack, {}, [](const auto& it) { return it.second; })->first;
            if (sums.row.stack) sums.row.inside = callee_of(*code_, code_->stacks[sums.row.stack]);
            all.push_back(sums.row);
        }
        std::ranges::stable_sort(all, std::greater(), &GapRow::idle);
        return all;
    }

private:
    struct Sums {
        GapRow row;
        Nanos in_this_gap{};
        std::map<Id<trace::Stack>, Nanos> by_stack;
    };

    Sums& sums_of(Id<trace::Stack> id) {
        Sums*& sums = row_of_stack_[id.index];
        if (sums != nullptr) return *sums;
        const trace::Stack& stack = code_->stacks[id];
        const auto inside = callee_of(*code_, stack);
        // Which native function a sample falls in is chance, so only Python's keep the rows of a line apart.
        sums = &rows_[{stack.site,
                       inside && code_->frames[inside].is_python() ? code_->frames[inside].function : ""}];
        sums->row.site = stack.site;
        return *sums;
    }

    const trace::Code* code_;
    std::map<std::pair<Id<trace::Site>, std::string>, Sums> rows_;
    std::vector<Sums*> row_of_stack_;
    std::vector<Sums*> touched_;
};

using Samples = std::vector<const trace::HostSample*>;
using SamplesByThread = std::map<Id<trace::Thread>, Samples>;

std::span<const trace::HostSample* const> overlapping(const Samples& samples, trace::Span gap) {
    const auto first =
        std::ranges::upper_bound(samples, gap.start, {}, [](const auto* it) { return it->span.end; });
    return {first, std::ranges::lower_bound(first, samples.end(), gap.end, {},
                                            [](const auto* it) { return it->span.start; })};
}

/// The thread that ended the gap; or, if that is a framework's worker with no line, the one that has lines
/// for most of it.
std::span<const trace::HostSample* const> samples_for(const SamplesByThread& by_thread,
                                                      Id<trace::Thread> feeder, trace::Span gap) {
    // Before its first call a thread is not sampled.
    if (const auto own = by_thread.find(feeder);
        own != by_thread.end() && own->second.front()->span.start < gap.end)
        return overlapping(own->second, gap);
    std::span<const trace::HostSample* const> best;
    Nanos most{};
    for (const auto& [thread, samples] : by_thread) {
        const auto within = overlapping(samples, gap);
        Nanos time{};
        for (const auto* sample : within) time += sample->span.overlap(gap);
        if (time > most) std::tie(best, most) = std::pair(within, time);
    }
    return best;
}

/// Lays a gap to the samples in it, then to the calls of the thread that ended it, and the rest to no line.
void explain_gap(const trace::Trace& trace, const ProcessWork& work, const SamplesByThread& samples,
                 trace::Span gap, Id<trace::Thread> feeder, GapRows& rows) {
    Nanos left = work.programs_time(gap);
    const auto lay_to = [&](Id<trace::Stack> stack, trace::Span span) {
        const Nanos time = std::min(span.overlap(gap), left);
        rows.add(stack, time);
        left -= time;
    };
    for (const auto* sample : samples_for(samples, feeder, gap)) lay_to(sample->stack, sample->span);
    const auto start = [&](Id<trace::Call> call) { return trace.calls[call].span.start; };
    for (const auto* calls : {&work.calls, &work.bookkeeping}) {
        auto id = std::ranges::lower_bound(*calls, gap.start, {}, start);
        // A pageable download goes on in its call after the GPU is done.
        if (id != calls->begin()) --id;
        for (; id != calls->end() && start(*id) < gap.end; ++id) {
            const trace::Call& call = trace.calls[*id];
            if (call.thread == feeder && trace.site_of(*id)) lay_to(call.stack, call.span);
        }
    }
    rows.add({}, left);
    rows.end_gap();
}

}  // namespace

std::vector<GapRow> gaps_by_site(const Subject& subject) {
    const auto& trace = subject.trace();
    std::vector<SamplesByThread> samples(trace.processes.size());
    for (const auto& sample : trace.samples) {
        if (trace.code.site_of(sample.stack))
            samples[trace.threads[sample.thread].process.index][sample.thread].push_back(&sample);
    }

    GapRows rows(trace.code);
    for (std::size_t process = 0; process < subject.work.size(); ++process) {
        const ProcessWork& work = subject.work[process];
        // Backwards, since the work is in order of its end.
        const DeviceOp* next = nullptr;
        for (std::size_t index = work.ops.size(); index-- > 0;) {
            const DeviceOp& op = work.ops[index];
            if (next != nullptr && next->span.start - op.span.end >= shortest_gap)
                explain_gap(trace, work, samples[process], {op.span.end, next->span.start},
                            next->call ? trace.calls[next->call].thread : Id<trace::Thread>{}, rows);
            if (next == nullptr || op.span.start < next->span.start) next = &op;
        }
    }
    return std::move(rows).longest_first();
}

}  // namespace pinscope::analysis
