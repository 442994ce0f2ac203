#pragma once

#include <unistd.h>

#include <set>

#include "core/tracer/event_log.hpp"

namespace pinscope::capture {

/// Fetches source code that is in no file. A notebook leaves each cell's text in Python's `linecache`, which
/// can be read only with the GIL: so Python's main thread is asked to do it, between two of its instructions.
/// That looks into dictionaries, and runs no Python code. Any thread may use it, and it must live on.
class NotebookCells {
public:
    explicit NotebookCells(EventLog& log) : log_(&log) {}

    /// For a file as Python names it, and as the recording does.
    void want(const std::string& name, const std::string& path);

private:
    static int fetch(void* self);

    EventLog* log_;
    pid_t process_ = getpid();
    std::mutex mutex_;
    std::set<std::string> seen_;
    std::vector<std::pair<std::string, std::string>> wanted_;
    bool is_asked_ = false;
};

}  // namespace pinscope::capture
