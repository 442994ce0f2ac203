#pragma once

#include <span>

#include "core/tracer/notes.hpp"
#include "core/tracer/stacks/native_stack.hpp"
#include "core/tracer/stacks/notebook_cells.hpp"
#include "core/tracer/stacks/python_stack.hpp"

namespace pinscope::capture {

/// Numbers the stacks that threads are seen with, and defines each stack and frame when it is first met.
/// Any thread may use it, but not while holding a Writer.
class StackTable {
public:
    using Positions = PythonStackReader::Positions;

    struct ThreadPart {
        NativeStackReader native;
        Positions python;
        bool met_other_stack = false;  ///< Set by one that was not recent, which may take milliseconds.
        /// Hashes and their stacks, so that a stack which this thread had before takes no lock.
        std::array<std::pair<std::uint64_t, std::uint32_t>, 256> recent{};
    };
    enum class Depth : std::uint8_t { whole, python_only };

    /// Frames go to a log of their own, since the launcher has to finish them.
    StackTable(EventLog& stacks, EventLog& frames, Notes& notes);

    /// The calling thread's stack; 0 if it has no frames.
    std::uint32_t current(ThreadPart& part, TracedThread& thread, Depth depth);
    std::uint32_t stack_of(const Positions& python) { return number_of({}, python, hash_of(0, python)); }
    std::uint32_t stack_of(std::span<const NativeStackReader::Link> native, const Positions& python);
    std::vector<std::uint32_t> frames_of(const Positions& python);

    [[nodiscard]] const PythonStackReader& python() const { return python_; }
    static std::uint64_t hash_of(std::uint64_t native, const Positions& python);

private:
    std::uint32_t number_of(std::span<const NativeStackReader::Link> native, const Positions& python,
                            std::uint64_t hash);
    // With the mutex held.
    void make_room();
    std::uint32_t frame_number(std::uint64_t key, const auto& describe);
    std::vector<std::uint32_t> python_frames(const Positions& python);

    EventLog* stack_log_;
    EventLog* frame_log_;
    PythonStackReader python_;
    NotebookCells cells_;
    std::mutex mutex_;
    std::unordered_map<std::uint64_t, std::uint32_t> stacks_;
    std::unordered_map<std::uint64_t, std::uint32_t> frames_;
    std::uint32_t last_number_ = 0;
};

}  // namespace pinscope::capture
