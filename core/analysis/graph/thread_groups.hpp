#pragma once

#include "core/analysis/graph/host_waits.hpp"

namespace pinscope::analysis {

/// Which threads belong together, and which of them the run's time is measured by.
struct ThreadGroups {
    /// Threads that hand work to one another.
    struct Team {
        std::vector<trace::Id<trace::Thread>> threads;
        trace::Id<trace::Process> process;
        trace::Span life{Nanos::max(), Nanos::min()};
        TaskId first;
        TaskId last;          ///< Its task that ended last.
        Nanos kernel_time{};  ///< Without collectives, which mostly wait.
        Nanos device_time{};
    };

    /// The threads of a process that hand work over, or that use the same GPU. It ends when all of them have.
    struct Job {
        bool uses_gpu = false;
    };

    std::vector<Job> jobs;
    /// None for a thread that does next to nothing beside a busy one, as a heartbeat does.
    std::vector<std::optional<std::uint32_t>> job_of_thread;
    /// The team that does most on the GPU, with its like that ran before and after it, in order. Steps and
    /// the budget are theirs.
    std::vector<Team> leading;
    std::vector<bool> is_leading;        ///< By thread.
    std::vector<bool> has_leading_team;  ///< By process.
    /// By text: whether it names a kernel in which ranks wait for one another.
    std::vector<bool> is_collective;
    bool has_collectives = false;
};

ThreadGroups group_threads(const Subject& subject, const HostActivity& activity, const DependencyGraph& graph,
                           const Handovers& handovers);

}  // namespace pinscope::analysis
