#pragma once

#include "core/base/text.hpp"

// The launcher says these as a recording ends, and every report of it says them again.
namespace pinscope::trace {

inline std::string describe_lost_records(std::uint64_t count) {
    return counted(count, "record was", "records were") + " lost, so counts and times are too low.";
}

inline std::string describe_sudden_ends(std::uint64_t processes) {
    return "Incomplete: " + counted(processes, "process", "processes") +
           " did not hand over the last records, as after a kill, a crash or _exit. Python's multiprocessing "
           "ends its workers so, unless they are spawned and then joined.";
}

}  // namespace pinscope::trace
