#pragma once

#include "core/tracer/event_log.hpp"
#include "core/tracer/native_stack.hpp"
#include "core/tracer/python_stack.hpp"

namespace pinscope::capture {

/// Numbers the stacks that threads are seen with, and defines each stack and frame when it is first met.
class StackTable {
public:
    struct ThreadPart {
        NativeStackReader native;
        std::vector<PythonStackReader::Position> python;
    };

    /// Frames go to a log of their own, since the launcher has to finish them.
    StackTable(EventLog& stacks, EventLog& frames);

    /// The calling thread's stack. Not while holding a Writer.
    std::uint32_t current(ThreadPart& thread);

private:
    std::uint32_t frame_number(std::uint64_t key, const auto& describe);

    EventLog* stack_log_;
    EventLog* frame_log_;
    PythonStackReader python_;
    std::mutex mutex_;
    std::unordered_map<std::uint64_t, std::uint32_t> stacks_;
    std::unordered_map<std::uint64_t, std::uint32_t> frames_;
    std::uint32_t last_number_ = 0;
};

}  // namespace pinscope::capture
