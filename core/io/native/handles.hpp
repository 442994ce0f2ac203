#pragma once

#include <vector>

#include "core/io/native/events.hpp"

namespace pinscope::events {

/// Follows one process's events and device memory from call to call. Both go by handles that are used again,
/// and the calls of several threads arrive in any order.
class Handles {
public:
    /// For the row of the trace's targets that is added next.
    void add_event(const trace::Trace& trace, trace::Id<trace::Call> call, std::uint64_t handle) {
        events_.push_back({.call = call, .handle = handle, .target = trace.targets.size()});
    }
    void add_memory(trace::Id<trace::Call> call, const DeviceMemory& memory) {
        memory_.push_back({.call = call, .handle = memory.address, .bytes = memory.bytes});
    }

    void finish(trace::Trace& trace);

private:
    struct Use {
        trace::Id<trace::Call> call;
        std::uint64_t handle = 0;
        std::size_t target = 0;
        Bytes bytes{};
    };

    std::vector<Use> events_;
    std::vector<Use> memory_;
};

}  // namespace pinscope::events
