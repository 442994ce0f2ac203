#pragma once

#include <deque>

#include "core/tracer/copy_parameters.hpp"
#include "core/tracer/stacks/stack_table.hpp"

namespace pinscope::capture {

/// Finds the Python threads that may have caused a call on a framework's own thread. Any thread may use it.
///
/// Usually the cause stands still until the work is done, as in `backward()`. An upload is different: JAX
/// hands the array to a worker, which stages it, and Python has moved on by the time of the copy. But before
/// that it asks CUDA whether the array is pinned, and the array's bytes tell which question a copy belongs
/// to.
class Causes {
public:
    Causes(StackTable& stacks, const TracedThreads& threads) : stacks_(&stacks), threads_(&threads) {}

    /// A Python thread has asked about this pageable memory.
    void note_question(trace::Address address, std::uint32_t thread, std::uint32_t stack, Nanos now);
    /// `upload` is the call's copy, if it may be one from the host.
    void find(const AskedCopy* upload, Nanos now, std::vector<events::CallCause>& causes);

private:
    struct Question {
        trace::Address address = 0;
        std::string first_bytes;
        events::CallCause cause;
        Nanos time{};
    };
    struct Candidate {
        std::shared_ptr<TracedThread> thread;
        std::optional<Nanos> cpu_time{};  ///< At which it had this stack.
        std::uint32_t stack = 0;
    };

    std::optional<events::CallCause> answer(const AskedCopy& upload);
    void add_waiting(std::vector<events::CallCause>& causes);

    StackTable* stacks_;
    const TracedThreads* threads_;
    std::mutex mutex_;
    std::deque<Question> questions_;
    std::vector<Candidate> candidates_;
    std::uint64_t generation_ = 0;
    PythonStackReader::KnownCode known_code_;
    Nanos known_since_{};
};

}  // namespace pinscope::capture
