#pragma once

#include "core/tracer/api_table.hpp"
#include "core/tracer/boosted_copies.hpp"
#include "core/tracer/deep/fingerprinter.hpp"
#include "core/tracer/poll_run.hpp"
#include "core/tracer/quick_clock.hpp"
#include "core/tracer/untimed_copy.hpp"

namespace pinscope::capture {

/// What the tracer keeps for one of the program's threads, most of it about the call in progress.
struct CallingThread {
    std::shared_ptr<TracedThread> shared = std::make_shared<TracedThread>();
    std::uint32_t number = shared->number;
    CUpti_CallbackId open_callback = 0;
    events::Correlation correlation{};
    std::uint32_t stretch = 0;  ///< In which the call began; 0 outside.
    std::uint32_t usual_calls = 0;
    bool is_in_callback = false;
    bool made_graph_node = false;
    bool may_have_copied_on_gpu = false;  ///< Since its last graph was uploaded.
    BoostedCall boosted;
    QuickClock clock;
    BlockEffects blocks;
    PollRun polls;
    std::vector<events::HostPointer> pointers;
    ArgumentScanner scanner;
    StreamTable::ThreadPart streams;
    BlockRegistry::ThreadPart last_block;
    std::optional<std::int64_t> page_faults;
    std::vector<LockedBlock> leaving;
    std::vector<AskedCopy> copies;
    GraphTracker::Clones clones;
    CallStacks::ThreadPart stacks;
    PageablePages pageable;

    [[nodiscard]] Fingerprinter::Subject subject(const ApiInfo& api, const AskedCopy& copy) const {
        return {.correlation = correlation,
                .thread = number,
                .stream = key_of(copy.stream, api.is_per_thread),
                .is_blocking = api.kind == trace::CallKind::copy};
    }
};

}  // namespace pinscope::capture
