#pragma once

#include "core/analysis/process_work.hpp"

namespace pinscope::analysis {

/// What one process's work and waits had to wait for, by CUDA's rules of order. Work is named by its place in
/// ProcessWork::ops. Order within a stream goes without saying, and so does all that follows from it: of each
/// stream, only the last work that was waited for is listed.
struct Dependencies {
    enum class Reason : std::uint8_t { event, default_stream };

    struct Edge {
        std::uint32_t before = 0;
        std::uint32_t after = 0;  ///< On another stream.
        Reason reason = Reason::event;
    };
    struct Awaited {
        trace::Id<trace::Call> wait;  ///< A wait, a poll that said yes, or a free.
        std::uint32_t op = 0;
    };

    std::vector<Edge> edges;
    std::vector<Awaited> awaited;  ///< Those of one call lie together.
};

/// Needs Capability::ordering.
Dependencies dependencies_of(const trace::Trace& trace, const ProcessWork& work);

}  // namespace pinscope::analysis
