#pragma once

#include "core/analysis/process_work.hpp"

namespace pinscope::analysis {

/// The calls and the device work of all processes, in the order in which the program gave them.
struct IssueOrder {
    struct Work {
        Nanos given{};  ///< Its call's start. With no call, the latest time at which it can have been given.
        trace::Id<trace::Call> call;
        trace::Id<trace::Process> process;
        std::uint32_t op = 0;  ///< In its process's work.
    };

    std::vector<trace::Id<trace::Call>> calls;
    std::vector<Work> work;  ///< That of one call lies together, in order of start.
};

IssueOrder issue_order(const trace::Trace& trace, std::span<const ProcessWork> processes);

}  // namespace pinscope::analysis
