#pragma once

#include "core/tracer/cupti.hpp"
#include "core/tracer/stacks/causes.hpp"
#include "core/tracer/stacks/stack_budget.hpp"

namespace pinscope::capture {

/// How much of a stack a call gets.
enum class StackNeed : std::uint8_t {
    none,
    sampled,  ///< As `line`, if the thread's budget allows.
    line,     ///< Enough for the user's line: under Python, no native frames.
    whole
};

/// Takes the stacks of a program's calls, and of their causes. Any thread may use it, but not while holding a
/// Writer.
class CallStacks {
public:
    struct ThreadPart {
        StackTable::ThreadPart table;
        StackBudget budget;
        std::vector<events::CallCause> causes;  ///< Of the last stack that was taken.
    };
    struct Request {
        StackNeed need = StackNeed::none;
        Nanos now{};
        bool wants_causes = true;
        const AskedCopy* upload = nullptr;
    };

    CallStacks(const Cupti& cupti, const TracedThreads& threads, EventLog& stacks, EventLog& frames,
               Notes& notes)
        : cupti_(&cupti), table_(stacks, frames, notes), causes_(table_, threads) {}

    /// For the calling thread, before it is shared.
    void introduce(TracedThread& thread) const {
        PythonStackReader::Positions positions;
        thread.python_state = table_.python().read(positions);
        thread.is_pythons = table_.python().is_pythons(positions);
    }

    /// 0 for none.
    std::uint32_t take(const Request& request, ThreadPart& part, TracedThread& thread) {
        const bool is_due = request.need > StackNeed::sampled ||
                            (request.need == StackNeed::sampled && part.budget.allows(request.now));
        return is_due ? take_now(request, part, thread) : 0;
    }

    /// The calling thread has asked CUDA about this address.
    void note_question(trace::Address address, ThreadPart& part, TracedThread& thread);

    StackTable& table() { return table_; }
    [[nodiscard]] bool has_python() const { return table_.python().can_read(); }

private:
    std::uint32_t take_now(const Request& request, ThreadPart& part, TracedThread& thread);

    const Cupti* cupti_;
    StackTable table_;
    Causes causes_;
};

}  // namespace pinscope::capture
