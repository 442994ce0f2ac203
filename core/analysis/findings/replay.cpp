#include "core/analysis/findings/replay.hpp"

#include <numeric>
#include <queue>

namespace pinscope::analysis {
namespace {

using namespace std::chrono_literals;
using trace::CallKind;
using trace::Id;

/// From a call's start until an idle GPU begins its work, and from the end of that work until a wait returns.
constexpr Nanos submission = 5us;
constexpr Nanos wake_up = 2us;
/// The driver copies a smaller pageable upload into its command buffer, and returns.
constexpr Bytes largest_unstaged = 64_KiB;

/// What the replay knows of each call, for all processes.
struct CallPlan {
    const CopyEdit* edit = nullptr;
    Nanos gain{};  ///< Of the CPU, as the call began.
    bool blocks = false;
    bool is_dropped = false;
};

class Player {
public:
    Player(const Subject& subject, const ProcessWork& work, std::vector<CallPlan>& plans,
           const std::vector<const CopyEdit*>& edit_of_copy, std::vector<trace::Span> cuts)
        : trace_(&subject.trace()),
          work_(&work),
          plans_(&plans),
          edit_of_copy_(&edit_of_copy),
          cuts_(std::move(cuts)),
          new_ends_(work.ops.size()),
          by_start_(work.ops.size()) {
        trace::sort_by(cuts_, &trace::Span::end);
        std::iota(by_start_.begin(), by_start_.end(), 0);
        trace::sort_by(by_start_, [&](std::uint32_t op) { return work.ops[op].span.start; });
    }

    Nanos play() {
        Nanos last_call_end{};
        for (const auto id : work_->calls) {
            const trace::Call& call = trace_->calls[id];
            end_calls_until(call.span.start);
            advance_gpu(call.span.start - 1ns);
            apply_cuts(call.span.start);
            CallPlan& plan = (*plans_)[id.index];
            plan.gain = cpu_gain_;
            if (plan.edit != nullptr || plan.blocks || plan.is_dropped)
                open_calls_.emplace(call.span.end, id);
            last_call_end = std::max(last_call_end, call.span.end);
        }
        end_calls_until(Nanos::max());
        advance_gpu(Nanos::max());
        apply_cuts(Nanos::max());
        if (!cuts_.empty()) last_call_end = std::max(last_call_end, cuts_.back().end);
        return std::max(last_call_end, gpu_end_) - std::max(last_call_end - cpu_gain_, new_gpu_end_);
    }

private:
    void apply_cuts(Nanos until) {
        for (; next_cut_ < cuts_.size() && cuts_[next_cut_].end <= until; ++next_cut_) {
            const trace::Span cut = cuts_[next_cut_];
            cpu_gain_ += cut.end - std::max(cut.start, next_cut_ > 0 ? cuts_[next_cut_ - 1].end : cut.start);
        }
    }

    void advance_gpu(Nanos until) {
        const auto& ops = work_->ops;
        while (true) {
            const Nanos start =
                next_start_ < ops.size() ? ops[by_start_[next_start_]].span.start : Nanos::max();
            const Nanos end = next_end_ < ops.size() ? ops[next_end_].span.end : Nanos::max();
            if (next_end_ == ops.size() || std::min(start, end) > until) return;
            if (start < end || (start == end && ops[next_end_].span.start == end)) {
                start_op(by_start_[next_start_++]);
            } else {
                gpu_end_ = end;
                new_gpu_end_ = std::max(new_gpu_end_, new_ends_[next_end_++]);
            }
        }
    }

    void start_op(std::uint32_t index) {
        const DeviceOp& op = work_->ops[index];
        const Nanos gpu_gain = gpu_end_ - new_gpu_end_;
        if (!op.call) {
            new_ends_[index] = op.span.end - gpu_gain;
            return;
        }
        const Nanos called = trace_->calls[op.call].span.start;
        // The two clocks can put work a little before its own call.
        const Nanos call_gain = called > op.span.start ? cpu_gain_ : (*plans_)[op.call.index].gain;
        if (const CopyEdit* edit = op.kind == DeviceOp::Kind::copy ? (*edit_of_copy_)[op.row] : nullptr) {
            const Nanos start =
                std::max(called - call_gain + std::min(submission, op.span.start - called), new_gpu_end_);
            new_ends_[index] = edit->device_time == 0ns ? new_gpu_end_ : start + edit->device_time;
            last_edited_end_ = new_ends_[index];
            last_edited_ = edit;
            return;
        }
        const Nanos queued_for = std::max(gpu_end_ - called - submission, 0ns);
        const Nanos idle_for = queued_for > 0ns ? 0ns : std::max(op.span.start - gpu_end_ - 1us, 0ns);
        new_ends_[index] = op.span.end - std::min(call_gain + queued_for, gpu_gain + idle_for);
    }

    void end_calls_until(Nanos time) {
        for (; !open_calls_.empty() && open_calls_.top().first <= time; open_calls_.pop()) {
            const auto [end, id] = open_calls_.top();
            advance_gpu(end);
            cpu_gain_ = end - new_end_of(trace_->calls[id].span, (*plans_)[id.index]);
        }
    }

    [[nodiscard]] Nanos new_end_of(trace::Span call, const CallPlan& plan) const {
        const Nanos start = call.start - plan.gain;
        if (plan.is_dropped) return start;
        if (plan.edit != nullptr) {
            const Nanos returned = start + std::min(plan.edit->call_time, call.duration());
            if (!plan.edit->blocks || !plan.blocks) return returned;
            return std::max(returned,
                            (last_edited_ == plan.edit ? last_edited_end_ : new_gpu_end_) + wake_up);
        }
        if (gpu_end_ <= call.start) return std::max(start + call.duration(), new_gpu_end_);
        return std::max(start, new_gpu_end_) + (call.end - gpu_end_);
    }

    const trace::Trace* trace_;
    const ProcessWork* work_;
    std::vector<CallPlan>* plans_;
    const std::vector<const CopyEdit*>* edit_of_copy_;
    std::vector<trace::Span> cuts_;
    std::vector<Nanos> new_ends_;
    std::vector<std::uint32_t> by_start_;
    using Ending = std::pair<Nanos, Id<trace::Call>>;
    std::priority_queue<Ending, std::vector<Ending>, std::greater<>> open_calls_;
    std::size_t next_cut_ = 0;
    std::size_t next_start_ = 0;
    std::size_t next_end_ = 0;
    Nanos cpu_gain_{};
    Nanos gpu_end_{};
    Nanos new_gpu_end_{};
    const CopyEdit* last_edited_ = nullptr;
    Nanos last_edited_end_{};
};

/// Marks the calls that wait for the GPU. A thread that only waits, as a framework's watcher does, holds up
/// nobody.
void mark_blocking(const Subject& subject, std::vector<CallPlan>& plans) {
    const auto& trace = subject.trace();
    std::vector<bool> gives_work(trace.threads.size());
    for (const auto& call : trace.calls) {
        if (call.kind != CallKind::wait && call.kind != CallKind::poll && call.kind != CallKind::other)
            gives_work[call.thread.index] = true;
    }
    for (const auto& call : trace.calls) {
        plans[trace.calls.id_of(call).index].blocks =
            (call.kind == CallKind::wait || call.kind == CallKind::free) && gives_work[call.thread.index];
    }
    for (const auto& copy : trace.copies) {
        if (!copy.call || !crosses_link(copy)) continue;
        const CallKind kind = trace.calls[copy.call].kind;
        const bool is_staged = copy.host_kind == trace::HostKind::pageable &&
                               (copy.direction == trace::Direction::d2h || copy.bytes > largest_unstaged);
        if (kind == CallKind::copy || (kind == CallKind::async_copy && is_staged))
            plans[copy.call.index].blocks = true;
    }
}

}  // namespace

Nanos replay(const Subject& subject, const Edits& edits) {
    if (edits.copies.empty() && edits.cuts.empty()) return 0ns;
    const auto& trace = subject.trace();
    std::vector<CallPlan> plans(trace.calls.size());
    mark_blocking(subject, plans);

    std::map<Id<trace::Process>, std::vector<trace::Span>> edited;
    for (const Cut& cut : edits.cuts) edited[cut.process].push_back(cut.span);
    std::vector<const CopyEdit*> edit_of_copy(trace.copies.size());
    for (const CopyEdit& edit : edits.copies) {
        const auto call = trace.copies[edit.copy].call;
        const CopyFacts& facts = subject.copies[edit.copy];
        edited.try_emplace(facts.process);
        edit_of_copy[edit.copy] = &edit;
        if (!call || trace.calls[call].kind == CallKind::graph_launch) continue;
        plans[call.index].edit = &edit;
        if (facts.wait && !edit.blocks) plans[facts.wait.index].is_dropped = true;
    }

    Nanos gain{};
    for (auto& [process, cuts] : edited)
        gain += Player(subject, subject.work[process.index], plans, edit_of_copy, std::move(cuts)).play();
    return gain;
}

}  // namespace pinscope::analysis
