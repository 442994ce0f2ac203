#pragma once

#include "core/analysis/graph/thread_groups.hpp"

namespace pinscope::analysis {

/// What a fix would make of one copy.
struct CopyEdit {
    std::uint32_t copy = 0;
    Nanos device_time{};  ///< Zero if the copy goes away.
    Nanos call_time{};
    bool blocks = false;  ///< Whether its thread still waits for it.
    /// It moves to a stream of its own. Kernels then wait for an upload, but not it for them; and the other
    /// way round for a download.
    bool is_beside = false;
    /// Such an upload may begin as soon as the copy so many rows before it could have, in its old place.
    std::uint32_t rows_ahead = 0;
};

struct KernelEdit {
    std::uint32_t launch = 0;
    Nanos time{};
    Nanos engine_time{};  ///< For which it needs the GPU to itself.
};

/// A thread's time that a fix would remove.
struct Cut {
    trace::Id<trace::Thread> thread;
    trace::Span span;
};

struct Edits {
    std::vector<CopyEdit> copies{};
    std::vector<Cut> cuts{};
    std::vector<KernelEdit> kernels{};
    std::vector<std::uint32_t> dropped_edges{};  ///< Rows of the graph's, into work on the GPU.
    bool is_untraced = false;                    ///< Each call is without what tracing it cost.
    bool is_prompt = false;                      ///< No work begins late for no reason in the trace.
};

/// Plays the graph again with edits: each task begins as soon as its edges and its engine allow. So time that
/// the program did not wait for, or that another limit takes over, is never gained.
class Replay {
public:
    Replay(const Subject& subject, const DependencyGraph& graph, const ThreadGroups& threads);

    /// When each job would end. Of two edits of one copy, the later counts.
    std::vector<Nanos> play(std::span<const Edits* const> all);
    /// By task, from the last play.
    [[nodiscard]] std::span<const Nanos> ends() const { return ends_; }

private:
    class Player;

    const Subject* subject_;
    const DependencyGraph* graph_;
    const ThreadGroups* threads_;
    std::vector<Nanos> tracing_;  ///< By call.
    // Kept from play to play, since fresh pages cost as much as the arithmetic.
    std::vector<Nanos> ends_;
    std::vector<const CopyEdit*> edit_of_copy_;
    std::vector<const CopyEdit*> edit_of_call_;
    std::vector<const KernelEdit*> edit_of_kernel_;  ///< Empty if there are none, as is the next.
    std::vector<bool> is_dropped_;                   ///< By edge.
    std::vector<Nanos> could_begin_;                 ///< By copy, for those that moved beside their stream.
};

}  // namespace pinscope::analysis
