#include "core/analysis/graph/thread_groups.hpp"

#include <numeric>

#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

using trace::Id;
using Team = ThreadGroups::Team;

/// A team with less than one part in so many of another's time on the GPU is not the program's main work.
constexpr int minor_part = 20;

class ThreadSets {
public:
    explicit ThreadSets(std::size_t count) : parents_(count) {
        std::iota(parents_.begin(), parents_.end(), 0);
    }

    std::uint32_t root(std::uint32_t thread) {
        while (parents_[thread] != thread) thread = parents_[thread] = parents_[parents_[thread]];
        return thread;
    }
    void unite(std::uint32_t one, std::uint32_t other) { parents_[root(one)] = root(other); }

private:
    std::vector<std::uint32_t> parents_;
};

/// Also unites the threads that use one GPU. Returns whether any kernel is a collective.
bool add_up_teams(const trace::Trace& trace, const DependencyGraph& graph,
                  const std::vector<bool>& collectives, ThreadSets& team_sets, ThreadSets& job_sets,
                  std::vector<Team>& teams) {
    bool has_collectives = false;
    std::map<std::pair<Id<trace::Process>, std::uint32_t>, std::uint32_t> users_of_gpus;
    for (TaskId id{0}; id.index < graph.tasks.size(); ++id.index) {
        const Task& task = graph[id];
        if (!task.call) continue;
        const trace::Call& call = trace.calls[task.call];
        Team& team = teams[team_sets.root(call.thread.index)];
        if (!team.first) std::tie(team.life.start, team.first) = std::pair(task.span.start, id);
        if (task.span.end >= team.life.end) std::tie(team.life.end, team.last) = std::pair(task.span.end, id);
        if (!task.is_device_work()) continue;
        const auto gpu = std::pair(trace.process_of(call), graph.gpu_of_stream[stream_of(trace, task).index]);
        job_sets.unite(call.thread.index, users_of_gpus.try_emplace(gpu, call.thread.index).first->second);
        // Work that was not timed still counts.
        team.device_time += std::max(task.span.duration(), Nanos(1));
        if (task.kind != Task::Kind::kernel) continue;
        const auto name = trace.launches[task.row].name;
        const bool is_collective = name && collectives[name.index];
        has_collectives = has_collectives || is_collective;
        if (!is_collective) team.kernel_time += task.span.duration();
    }
    return has_collectives;
}

auto weight_of(const Team& team) {
    return std::pair(team.kernel_time, team.device_time);
}

std::vector<Team> leading_teams(const trace::Trace& trace, std::vector<Team> teams) {
    std::erase_if(teams, [](const Team& team) { return !team.last; });
    std::ranges::stable_sort(teams, std::greater(), weight_of);
    const auto rank_of = [&](const Team& team) { return trace.processes[team.process].rank; };
    std::map<Nanos, const Team*> by_end;
    for (const Team& team : teams) {
        const auto next = by_end.lower_bound(team.life.start);
        if ((next == by_end.end() || next->second->life.start > team.life.end) &&
            rank_of(team) == rank_of(teams.front()))
            by_end[team.life.end] = &team;
    }
    std::vector<Team> leading;
    for (const auto& [end, team] : by_end) {
        if (team->device_time * minor_part >= teams.front().device_time) leading.push_back(*team);
    }
    return leading;
}

}  // namespace

ThreadGroups group_threads(const Subject& subject, const HostActivity& activity, const DependencyGraph& graph,
                           const Handovers& handovers) {
    const auto& trace = subject.trace();
    ThreadGroups groups;
    groups.job_of_thread.resize(trace.threads.size());
    groups.is_leading.resize(trace.threads.size());
    groups.has_leading_team.resize(trace.processes.size());
    for (const std::string& text : trace.texts)
        groups.is_collective.push_back(contains(text, "nccl") || contains(text, "rccl"));
    ThreadSets team_sets(trace.threads.size());
    for (const auto& [woken, waker] : handovers) team_sets.unite(woken.index, waker.index);
    ThreadSets job_sets = team_sets;
    std::vector<Team> teams(trace.threads.size());
    groups.has_collectives = add_up_teams(trace, graph, groups.is_collective, team_sets, job_sets, teams);

    std::vector<Nanos> busiest(trace.processes.size());
    for (Id<trace::Thread> thread{0}; thread.index < trace.threads.size(); ++thread.index) {
        Team& team = teams[team_sets.root(thread.index)];
        team.threads.push_back(thread);
        team.process = trace.threads[thread].process;
        Nanos& most = busiest[team.process.index];
        if (team.kernel_time > Nanos::zero()) most = std::max(most, team.device_time);
    }
    std::map<std::uint32_t, std::uint32_t> jobs;
    for (const Team& team : teams) {
        if (!team.last) continue;
        const auto first = team.threads.front();
        const bool is_minor = team.device_time * minor_part < busiest[team.process.index];
        const auto is_working = [](const Activity& it) { return it.state == Activity::State::working; };
        if (is_minor && 2 * activity.time_in(first, team.life, is_working) < team.life.duration()) continue;
        const std::uint32_t job = jobs.try_emplace(job_sets.root(first.index), jobs.size()).first->second;
        for (const auto thread : team.threads) groups.job_of_thread[thread.index] = job;
        groups.jobs.resize(jobs.size());
        if (team.device_time > Nanos::zero()) groups.jobs[job].uses_gpu = true;
    }
    groups.leading = leading_teams(trace, std::move(teams));
    for (const Team& team : groups.leading) {
        groups.has_leading_team[team.process.index] = true;
        for (const auto thread : team.threads) groups.is_leading[thread.index] = true;
    }
    return groups;
}

}  // namespace pinscope::analysis
