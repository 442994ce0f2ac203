#include "core/analysis/gpu_gaps.hpp"

#include <utility>

namespace pinscope::analysis {
namespace {

using trace::Id;

class GapRows {
public:
    explicit GapRows(const trace::Code& code) : code_(&code), row_of_stack_(code.stacks.size()) {}

    /// To the gap in hand.
    void add(Id<trace::Stack> stack, trace::TextId range, Nanos time) {
        if (time <= Nanos::zero()) return;
        Sums& sums = stack ? sums_of(stack) : rows_[{{}, "", range}];
        sums.row.range = range;
        if (sums.in_this_gap == Nanos::zero()) touched_.push_back(&sums);
        sums.in_this_gap += time;
        sums.row.by_stack[stack] += time;
    }

    void end_gap(trace::Span gap) {
        for (Sums* sums : std::exchange(touched_, {})) {
            const Nanos time = std::exchange(sums->in_this_gap, Nanos::zero());
            sums->row.gaps.push_back(gap);
            sums->row.idle += time;
            if (time > sums->row.longest) sums->row.longest_gap = gap;
            sums->row.longest = std::max(sums->row.longest, time);
        }
    }

    std::vector<GapRow> longest_first() && {
        std::vector<GapRow> all;
        for (auto& [key, sums] : rows_) {
            sums.row.stack = std::ranges::max_element(sums.row.by_stack, {}, [](const auto& it) {
                                 return it.second;
                             })->first;
            if (sums.row.stack) sums.row.inside = callee_of(*code_, code_->stacks[sums.row.stack]);
            all.push_back(std::move(sums.row));
        }
        std::ranges::stable_sort(all, std::greater(), &GapRow::idle);
        return all;
    }

private:
    struct Sums {
        GapRow row;
        Nanos in_this_gap{};
    };

    Sums& sums_of(Id<trace::Stack> id) {
        Sums*& sums = row_of_stack_[id.index];
        if (sums != nullptr) return *sums;
        const trace::Stack& stack = code_->stacks[id];
        const auto inside = callee_of(*code_, stack);
        // Which native function a sample falls in is chance, so only Python's keep the rows of a line apart.
        sums = &rows_[{stack.site,
                       inside && code_->frames[inside].is_python() ? code_->frames[inside].function : "",
                       {}}];
        sums->row.site = stack.site;
        return *sums;
    }

    const trace::Code* code_;
    std::map<std::tuple<Id<trace::Site>, std::string, trace::TextId>, Sums> rows_;
    std::vector<Sums*> row_of_stack_;
    std::vector<Sums*> touched_;
};

/// Lays a gap to what the thread that ended it was seen to do, then to its calls, and the rest to no line.
void explain_gap(const trace::Trace& trace, const ProcessWork& work, const HostActivity& activity,
                 trace::Span gap, Id<trace::Thread> feeder, GapRows& rows) {
    Nanos left = work.programs_time(gap);
    const auto lay_to = [&](Id<trace::Stack> stack, trace::TextId range, trace::Span span) {
        const Nanos time = std::min(span.overlap(gap), left);
        rows.add(stack, range, time);
        left -= time;
    };
    if (feeder) {
        for (const Activity& it : activity.within(activity.with_lines(feeder), gap)) {
            if (it.range || trace.code.site_of(it.stack)) lay_to(it.stack, it.range, it.span);
        }
    }
    const auto start = [&](Id<trace::Call> call) { return trace.calls[call].span.start; };
    for (const auto* calls : {&work.calls, &work.bookkeeping}) {
        auto id = std::ranges::lower_bound(*calls, gap.start, {}, start);
        // A pageable download goes on in its call after the GPU is done.
        if (id != calls->begin()) --id;
        for (; id != calls->end() && start(*id) < gap.end; ++id) {
            const trace::Call& call = trace.calls[*id];
            if (call.thread == feeder && trace.site_of(*id)) lay_to(call.stack, {}, call.span);
        }
    }
    rows.add({}, {}, left);
    rows.end_gap(gap);
}

}  // namespace

trace::Span span_of_gaps(const Subject& subject, const std::optional<Steps>& steps) {
    return has_steady_gaps(steps) ? steps->steady_span() : subject.extent;
}

std::vector<GapRow> gaps_by_site(const Subject& subject, const HostActivity& activity, trace::Span within,
                                 Id<trace::Process> only) {
    const auto& trace = subject.trace();
    GapRows rows(trace.code);
    for (const ProcessWork& work : subject.work) {
        if (only && &work != &subject.work[only.index]) continue;
        // Backwards, since the work is in order of its end.
        const DeviceOp* next = nullptr;
        for (const DeviceOp& op : work.ops | std::views::reverse) {
            if (next != nullptr && within.overlap({op.span.end, next->span.start}) >= shortest_gap)
                explain_gap(trace, work, activity,
                            {std::max(op.span.end, within.start), std::min(next->span.start, within.end)},
                            next->call ? trace.calls[next->call].thread : Id<trace::Thread>{}, rows);
            if (op.span.end < within.start) break;
            if (next == nullptr || op.span.start < next->span.start) next = &op;
        }
    }
    return std::move(rows).longest_first();
}

}  // namespace pinscope::analysis
