#pragma once

#include "core/analysis/copy_facts.hpp"

namespace pinscope::analysis {

/// Something that a thread or the GPU did. It begins once all that it depends on allows.
struct Task {
    enum class Kind : std::uint8_t {
        call,    ///< A call; of one that waited, the part before that.
        resume,  ///< The rest of a call that waited.
        kernel,
        copy,
        memset,
        callback,  ///< The moment at which a stream reached a host callback.
        join       ///< The moment at which several others were over.
    };

    trace::Span span;
    trace::Id<trace::Call> call{};
    /// Of device work, in the trace's list of its kind. Of a join, the task that ended last.
    std::uint32_t row = 0;
    std::uint32_t first_edge = 0;
    Kind kind = Kind::call;

    [[nodiscard]] bool is_on_thread() const { return kind == Kind::call || kind == Kind::resume; }
    [[nodiscard]] bool is_device_work() const { return kind >= Kind::kernel && kind <= Kind::memset; }
};

using TaskId = trace::Id<Task>;

/// A task begins no sooner than `lag` after `from` ends. The edge that held it up in the recording has the
/// lag that was seen, and the others have the usual one. A lag is negative where the two overlapped.
struct Edge {
    enum class Kind : std::uint8_t {
        host,      ///< The thread's last call; the lag is its own work since.
        handover,  ///< What woke the thread: another thread's call, or a callback.
        start,     ///< The last call before its thread's first, or before its process's.
        pace,      ///< Its last wait for input, which comes at a pace of its own.
        in_call,   ///< The first part of the same call.
        launch,    ///< The call that gave the work.
        stream,    ///< Earlier work in the stream.
        event,
        default_stream,
        awaited,  ///< Work that the call waited for.
        lock,     ///< Another thread's call, which held the driver.
        queued    ///< Work that had the link or the GPU before it. A replay decides that anew.
    };

    TaskId from;
    Kind kind = Kind::host;
    Nanos lag{};
};

/// What a GPU has one of, for all its streams and processes.
enum class Engine : std::uint8_t { kernels, upload, download, both_ways };
inline constexpr std::uint32_t engines_of_a_gpu = 4;

constexpr Engine engine_for(trace::Direction direction) {
    return direction == trace::Direction::h2d ? Engine::upload : Engine::download;
}

/// A task needs an engine to itself for so long.
struct Claim {
    TaskId task;
    std::uint32_t engine = 0;
    Nanos time{};
};

/// What waited for what in a recording. A task comes after all that it depends on, as in the order of issue.
struct DependencyGraph {
    std::vector<Task> tasks;
    std::vector<Edge> edges;                   ///< By the task that they lead to.
    std::vector<Claim> claims;                 ///< By task. None on a GPU that has one stream.
    std::vector<std::uint32_t> gpu_of_stream;  ///< Counted from 0, over all processes.
    std::vector<bool> is_shared;               ///< For each GPU, whether several streams work on it.

    [[nodiscard]] const Task& operator[](TaskId id) const { return tasks[id.index]; }
    void prefetch(TaskId id) const { __builtin_prefetch(id ? &tasks[id.index] : nullptr); }
    [[nodiscard]] std::span<const Edge> edges_into(TaskId id) const {
        const std::size_t end = id.index + 1 < tasks.size() ? tasks[id.index + 1].first_edge : edges.size();
        return {edges.data() + tasks[id.index].first_edge, edges.data() + end};
    }
    /// The task itself, or for a join the one that ended last.
    [[nodiscard]] TaskId last_of(TaskId id) const {
        return tasks[id.index].kind == Task::Kind::join ? TaskId{tasks[id.index].row} : id;
    }
    [[nodiscard]] std::uint32_t engine_of(trace::Id<trace::Stream> stream, Engine engine) const {
        return gpu_of_stream[stream.index] * engines_of_a_gpu + static_cast<std::uint32_t>(engine);
    }
    /// The edge that held the task up in the recording, leaving pace aside; null if it has none.
    [[nodiscard]] const Edge* deciding_edge(TaskId id) const;

    /// Each edge comes with its usual lag. `ready` is when they let the task begin. With `is_delay_its_own`,
    /// time that none of them explains follows whichever ends last.
    TaskId add(Task task, std::span<const Edge> causes, Nanos ready, bool is_delay_its_own = false);
    /// One task that stands for all of these; none for none.
    TaskId join(std::span<const Edge> causes);
    /// Adds edges, in order of task, to the tasks that are there.
    void insert(std::span<const std::pair<TaskId, Edge>> more);
};

trace::Id<trace::Stream> stream_of(const trace::Trace& trace, const Task& work);

/// By CUDA's rules of order where the recording has them, and else by what ended just before what.
DependencyGraph build_graph(const Subject& subject);

}  // namespace pinscope::analysis
