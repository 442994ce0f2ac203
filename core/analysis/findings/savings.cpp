#include "core/analysis/findings/savings.hpp"

namespace pinscope::analysis {
namespace {

using namespace std::chrono_literals;

/// So many fixes are each left out once, to see what they add. The rest go together.
constexpr std::size_t most_tried_apart = 4;

std::optional<UnseenLimit> unseen_limit(const Subject& subject, const Schedule& schedule,
                                        const std::optional<TimeBudget>& budget) {
    using trace::Capability;
    const format::Recording& recording = subject.recording;
    if (!recording.has(Capability::kernels)) return UnseenLimit::kernels;
    if (schedule.threads.has_collectives) return UnseenLimit::ranks;
    if (budget && !budget->is_paced()) {
        const Nanos notable = budget->parts.total() / 10;
        if (budget->has_loader_workers) return UnseenLimit::loader;
        if (budget->unpaced_waiting > notable) return UnseenLimit::host_waits;
        if (budget->programs_own(Part::unknown) > notable) return UnseenLimit::unknown_time;
        if (!recording.has(Capability::host_samples) && budget->parts[Part::host] > notable)
            return UnseenLimit::host_gaps;
    }
    if (!recording.has(Capability::ordering) && std::ranges::count(schedule.graph.is_shared, true) > 0)
        return UnseenLimit::stream_order;
    return std::nullopt;
}

/// The run as it would have been with no tracer.
Edits without_tracer(const Subject& subject) {
    const auto& trace = subject.trace();
    Edits edits{.is_untraced = true};
    for (const auto& pause : trace.pauses) edits.cuts.push_back({pause.thread, pause.span});
    if (!subject.costs.is_calibrated() || !trace.times_copies) return edits;
    for (std::uint32_t row = 0; row < trace.copies.size(); ++row) {
        const trace::Copy& copy = trace.copies[row];
        if (!subject.copies[row].was_hashed || has_gaps(trace, copy) ||
            copy.host_kind != trace::HostKind::pinned || copy.bytes <= tiny_copy)
            continue;
        const Nanos usual = subject.costs.on_the_link(copy.direction, copy.bytes);
        if (copy.span.duration() > usual)
            edits.copies.push_back({.copy = row,
                                    .device_time = usual,
                                    .call_time = subject.costs.pinned_copy(copy.direction, 1_B),
                                    .blocks = subject.copies[row].is_blocking});
    }
    return edits;
}

bool every_fix(std::size_t /*fix*/) {
    return true;
}

Nanos scaled(Nanos time, Nanos part, Nanos whole) {
    return whole > 0ns ? std::chrono::duration_cast<Nanos>(time * (as_double(part) / as_double(whole))) : 0ns;
}

}  // namespace

Savings::Savings(const Subject& subject, const Schedule& schedule, const std::optional<TimeBudget>& budget)
    : subject_(&subject),
      schedule_(&schedule),
      limit_(unseen_limit(subject, schedule, budget)),
      unexplained_(budget ? budget->programs_own(Part::unknown) : 0ns),
      steady_time_(budget ? budget->parts.total() : 0ns),
      accepted_{without_tracer(subject)} {}

std::vector<const Edits*> Savings::accepted() const {
    std::vector<const Edits*> all;
    all.reserve(accepted_.size());
    for (const Edits& edits : accepted_) all.push_back(&edits);
    return all;
}

Savings::Outcome Savings::try_out(std::vector<const Edits*> all, std::span<const Nanos> ends,
                                  std::span<const Fix> fixes,
                                  const std::function<bool(std::size_t)>& is_chosen) {
    const auto& trace = subject_->trace();
    const ThreadGroups& threads = schedule_->threads;
    std::vector<bool> is_edited(threads.jobs.size());
    const auto mark = [&](trace::Id<trace::Thread> thread) {
        if (const auto job = threads.job_of_thread[thread.index]) is_edited[*job] = true;
    };
    for (std::size_t at = 0; at < fixes.size(); ++at) {
        if (!is_chosen(at)) continue;
        all.push_back(fixes[at].edits);
        for (const Cut& cut : fixes[at].edits->cuts) mark(cut.thread);
        for (const CopyEdit& edit : fixes[at].edits->copies) {
            if (const auto call = trace.copies[edit.copy].call) mark(trace.calls[call].thread);
        }
    }

    // The jobs that the fixes reach end when the last of them does. Ranks wait for one another inside
    // kernels, whose times the replay keeps, so there the rank that gains most sets the bound.
    Outcome outcome{.ends = replay_->play(all)};
    Nanos before = Nanos::min();
    Nanos after = Nanos::min();
    Nanos others = Nanos::min();
    for (std::size_t job = 0; job < ends.size(); ++job) {
        if (is_edited[job] || outcome.ends[job] != ends[job]) {
            before = std::max(before, ends[job]);
            after = std::max(after, outcome.ends[job]);
            outcome.gain = std::max(outcome.gain, ends[job] - outcome.ends[job]);
        } else if (threads.jobs[job].uses_gpu) {
            others = std::max(others, ends[job]);
        }
    }
    if (!threads.has_collectives) outcome.gain = before > after ? before - after : 0ns;
    outcome.leaves_a_later_job = others > after;
    return outcome;
}

// A GPU that runs dry goes to another process, so a fix that keeps it busy seems to gain that process's
// turns. Whether it would depends on what the trace does not show.
void Savings::allow_for_delays(std::span<const Fix> fixes, Nanos gain, Shares& shares) {
    const Nanos notable = gain / 10;  // A prediction's own error.
    if (gain <= 0ns || unexplained_ <= notable) return;
    const Edits prompt{.is_prompt = true};
    auto all = accepted();
    all.push_back(&prompt);
    const std::vector<Nanos> ends = replay_->play(all);
    const Nanos doubtful = std::min(gain - try_out(all, ends, fixes, every_fix).gain, unexplained_);
    if (doubtful <= notable) return;
    shares.prompt_gain = 1 - as_double(doubtful) / as_double(gain);
    shares.prompt_time = 1 - as_double(unexplained_) / as_double(steady_time_);
    if (!shares.limit) shares.limit = UnseenLimit::unknown_time;
}

// Two waits in one loop may gain little alone and much together, so each fix is weighed by what the whole
// would lose without it.
Savings::Shares Savings::share_out(std::span<const Fix> fixes) {
    if (!replay_) ends_ = replay_.emplace(*subject_, schedule_->graph, schedule_->threads).play(accepted());
    Outcome joint = try_out(accepted(), ends_, fixes, every_fix);
    tried_ends_ = std::move(joint.ends);
    std::vector<std::size_t> by_size(fixes.size());
    std::iota(by_size.begin(), by_size.end(), 0);
    std::ranges::stable_sort(by_size, std::greater(), [&](std::size_t fix) { return fixes[fix].most_gain; });
    std::vector<std::size_t> lot_of(fixes.size());
    std::vector<Nanos> most(std::min(fixes.size(), most_tried_apart + 1));
    for (std::size_t place = 0; place < by_size.size(); ++place)
        most[lot_of[by_size[place]] = std::min(place, most_tried_apart)] += fixes[by_size[place]].most_gain;

    std::vector<Nanos> weights = most;
    if (most.size() > 1 && joint.gain > 0ns) {
        std::vector<Nanos> losses;
        losses.reserve(most.size());
        for (std::size_t lot = 0; lot < most.size(); ++lot) {
            const auto is_chosen = [&](std::size_t fix) { return lot_of[fix] != lot; };
            losses.push_back(std::max(joint.gain - try_out(accepted(), ends_, fixes, is_chosen).gain, 0ns));
        }
        // Where either of two fixes would do, neither is missed.
        if (2 * std::accumulate(losses.begin(), losses.end(), 0ns) > joint.gain) weights = std::move(losses);
    }
    // An edit also drops a delay that the trace does not explain, such as another process's turn on the GPU.
    joint.gain = std::min(joint.gain, std::accumulate(most.begin(), most.end(), 0ns));
    const Nanos all = std::accumulate(weights.begin(), weights.end(), 0ns);
    Shares shares{.gains = {}, .limit = limit_};
    if (!limit_ && joint.leaves_a_later_job) shares.limit = UnseenLimit::other_work;
    allow_for_delays(fixes, joint.gain, shares);
    for (std::size_t fix = 0; fix < fixes.size(); ++fix)
        shares.gains.push_back(
            scaled(scaled(joint.gain, weights[lot_of[fix]], all), fixes[fix].most_gain, most[lot_of[fix]]));
    return shares;
}

void Savings::accept(std::span<const Fix> fixes) {
    for (const Fix& fix : fixes) accepted_.push_back(std::move(*fix.edits));
    ends_ = std::move(tried_ends_);
}

}  // namespace pinscope::analysis
