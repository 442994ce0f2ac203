#pragma once

#include "core/analysis/copy_facts.hpp"

namespace pinscope::analysis {

/// What a fix would make of one copy.
struct CopyEdit {
    std::uint32_t copy = 0;
    Nanos device_time{};  ///< Zero if the copy goes away.
    Nanos call_time{};
    bool blocks = false;  ///< Whether its thread still waits for it.
};

/// CPU time that a fix would remove.
struct Cut {
    trace::Id<trace::Process> process;
    trace::Span span;
};

struct Edits {
    std::vector<CopyEdit> copies{};
    std::vector<Cut> cuts{};

    void append(const Edits& more) {
        copies.insert(copies.end(), more.copies.begin(), more.copies.end());
        cuts.insert(cuts.end(), more.cuts.begin(), more.cuts.end());
    }
};

/// How much sooner the processes would end with these edits, summed over them.
///
/// The recorded run is played again in its own order. The CPU and the GPU each run ahead of the recording by
/// what they have gained; work on the GPU starts no sooner than its call and the work that had ended before
/// it, and a wait ends no sooner than that work. So time that the program did not wait for is never gained.
Nanos replay(const Subject& subject, const Edits& edits);

}  // namespace pinscope::analysis
