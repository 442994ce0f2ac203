#include "core/analysis/time_budget.hpp"

#include <utility>

#include "core/analysis/host_causes.hpp"
#include "core/analysis/steps/slow_steps.hpp"

namespace pinscope::analysis {
namespace {

/// Takes the critical path's pieces, from the last to the first, and keeps what lies in the steady state.
class BudgetSums {
public:
    BudgetSums(const Subject& subject, const Schedule& schedule)
        : subject_(&subject),
          trace_(&subject.trace()),
          schedule_(&schedule),
          steps_(schedule.steady.size()),
          left_(schedule.steady.size()),
          by_kernel_(trace_->texts.size()),
          by_site_(trace_->code.sites.size()) {
        runs_.reserve(schedule.graph.tasks.size());
    }

    void add(const PathPiece& piece) {
        const auto& steady = schedule_->steady;
        while (left_ > 0 && steady[left_ - 1].start >= piece.span.end) --left_;
        for (std::size_t at = left_; at-- > 0 && steady[at].end > piece.span.start;) {
            PathPiece part = piece;
            part.span = {std::max(piece.span.start, steady[at].start),
                         std::min(piece.span.end, steady[at].end)};
            steps_[at].parts[piece.part] += part.span.duration();
            note_cause(part);
            if (!runs_.empty() && runs_.back().part == part.part &&
                runs_.back().span.start == part.span.end) {
                runs_.back().span.start = part.span.start;
            } else {
                runs_.push_back({part.span, part.part});
            }
        }
    }

    TimeBudget finish() && {
        for (std::size_t at = 0; at < steps_.size(); ++at) {
            TimeParts& parts = steps_[at].parts;
            parts[Part::unknown] += schedule_->steady[at].duration() - parts.total();
            for (const Part part : all_parts) budget_.parts[part] += parts[part];
        }
        std::ranges::reverse(host_);
        budget_.host = host_causes(*trace_, schedule_->activity, host_);
        name_longest();
        count_work();
        judge_waits();
        const auto time = [&](Part part) { return budget_.programs_own(part); };
        budget_.bottleneck = budget_.is_paced() ? Part::host : std::ranges::max(all_parts, {}, time);
        if (schedule_->steps) add_slow_steps(*subject_, *schedule_, steps_, host_, budget_);
        std::ranges::reverse(runs_);
        CriticalPath path{.runs = std::move(runs_), .host = std::move(host_)};
        std::ranges::transform(steps_, std::back_inserter(path.steps), &StepFacts::parts);
        budget_.path = std::make_shared<const CriticalPath>(std::move(path));
        return std::move(budget_);
    }

private:
    void note_cause(const PathPiece& piece) {
        const Task& task = schedule_->graph[piece.task];
        if (piece.is_tracers) budget_.in_tracer += piece.span.duration();
        if (piece.part == Part::host) host_.push_back(piece);
        if (piece.part == Part::transfers) {
            const auto site =
                task.kind == Task::Kind::copy ? subject_->copies[task.row].site : trace_->site_of(task.call);
            if (site) by_site_[site.index] += piece.span.duration();
        }
        if (piece.part != Part::kernels || task.kind != Task::Kind::kernel) return;
        const trace::Launch& launch = trace_->launches[task.row];
        if (launch.name) by_kernel_[launch.name.index] += piece.span.duration();
        if (trace_->was_given_host_memory(launch.origin)) budget_.in_mapped_kernels += piece.span.duration();
    }

    void name_longest() {
        const auto longest = [](const std::vector<Nanos>& times) {
            const auto most = std::ranges::max_element(times);
            return most != times.end() && *most > Nanos::zero()
                       ? static_cast<std::uint32_t>(most - times.begin())
                       : TaskId::none;
        };
        budget_.longest_transfer_site = {longest(by_site_)};
        budget_.longest_kernel = {longest(by_kernel_)};
        if (budget_.longest_kernel) budget_.in_longest_kernel = by_kernel_[budget_.longest_kernel.index];
        const auto& collectives = schedule_->threads.is_collective;
        for (std::size_t text = 0; text < collectives.size(); ++text) {
            if (collectives[text]) budget_.in_collectives += by_kernel_[text];
        }
    }

    void count_work() {
        const auto issued = [&](std::size_t at) {
            return schedule_->steps ? schedule_->steps->steady()[at].issued : schedule_->steady[at];
        };
        std::size_t at = 0;
        Nanos reached = Nanos::min();
        for (const Task& task : schedule_->graph.tasks) {
            const auto* call = task.is_device_work() ? trace_->calls.find(task.call) : nullptr;
            if (call == nullptr || !schedule_->threads.has_leading_team[trace_->process_of(*call).index])
                continue;
            while (at < steps_.size() && issued(at).end <= call->span.start) ++at;
            if (at == steps_.size() || call->span.start < issued(at).start) continue;
            if (task.kind == Task::Kind::kernel) {
                budget_.kernels_ran +=
                    std::max(task.span.end - std::max(task.span.start, reached), Nanos::zero());
                reached = std::max(reached, task.span.end);
            }
            if (schedule_->threads.is_leading[call->thread.index]) count_in(steps_[at], task);
        }
    }

    void count_in(StepFacts& step, const Task& work) {
        if (work.kind == Task::Kind::copy && crosses_link(trace_->copies[work.row])) ++step.copies;
        if (work.kind != Task::Kind::kernel) return;
        ++step.kernels;
        ++budget_.kernels;
    }

    void judge_waits() {
        const DependencyGraph& graph = schedule_->graph;
        const trace::Span steady{schedule_->steady.front().start, schedule_->steady.back().end};
        TaskId last;
        for (const PathPiece& piece : host_) {
            if (!piece.is_between_calls) continue;
            const auto thread = trace_->calls[graph[piece.task].call].thread;
            const auto edges = graph.edges_into(piece.task);
            if (const auto pace = std::ranges::find(edges, Edge::Kind::pace, &Edge::kind);
                pace != edges.end()) {
                if (std::exchange(last, piece.task) != piece.task)
                    budget_.paced +=
                        steady.overlap({graph[pace->from].span.end, graph[piece.task].span.start});
            } else if (std::ranges::count(edges, Edge::Kind::handover, &Edge::kind) == 0) {
                budget_.unpaced_waiting +=
                    schedule_->activity.time_in(thread, piece.span, &Activity::is_waiting);
            }
        }
        for (const auto& team : schedule_->threads.leading) {
            for (const auto thread : team.threads) {
                budget_.has_loader_workers =
                    budget_.has_loader_workers ||
                    std::ranges::count(schedule_->activity.within(thread, steady),
                                       Activity::Loader::from_workers, &Activity::loader) > 0;
            }
        }
    }

    const Subject* subject_;
    const trace::Trace* trace_;
    const Schedule* schedule_;
    std::vector<StepFacts> steps_;
    std::size_t left_;  ///< The steady spans that the walk has not passed.
    std::vector<PathPiece> host_;
    std::vector<CriticalPath::Run> runs_;
    std::vector<Nanos> by_kernel_;
    std::vector<Nanos> by_site_;
    TimeBudget budget_;
};

}  // namespace

std::optional<TimeBudget> budget_of(const Subject& subject, const Schedule& schedule) {
    if (!subject.recording.has(trace::Capability::kernels) ||
        std::ranges::all_of(schedule.steady,
                            [](trace::Span span) { return span.duration() <= Nanos::zero(); }))
        return std::nullopt;
    BudgetSums sums(subject, schedule);
    walk_critical_path(subject, schedule, [&](const PathPiece& piece) { sums.add(piece); });
    return std::move(sums).finish();
}

}  // namespace pinscope::analysis
