#pragma once

#include <unistd.h>

#include <memory>
#include <set>

#include "core/tracer/event_log.hpp"

namespace pinscope::capture {

/// Fetches source code that is in no file. A notebook leaves each cell's text in Python's `linecache`, which
/// can be read only with the GIL: so Python's main thread is asked to do it, between two of its instructions.
/// That looks into dictionaries, and runs no Python code. Any thread may use it.
class NotebookCells {
public:
    explicit NotebookCells(EventLog& log) { shared_->log = &log; }
    NotebookCells(const NotebookCells&) = delete;
    NotebookCells& operator=(const NotebookCells&) = delete;
    ~NotebookCells();

    /// For a file as Python names it, and as the recording does.
    void want(const std::string& name, const std::string& path);

private:
    /// The main thread may take any time to come to it.
    struct Shared {
        pid_t process = getpid();
        std::mutex mutex;
        EventLog* log = nullptr;
        std::vector<std::pair<std::string, std::string>> wanted;
        std::shared_ptr<Shared> while_asked;
    };

    static int fetch(void* asked);

    std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
    std::set<std::string> seen_;
};

}  // namespace pinscope::capture
