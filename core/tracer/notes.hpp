#pragma once

#include <set>

#include "core/tracer/event_log.hpp"

namespace pinscope::capture {

/// What the tracer has to tell the user, each thing once. Any thread may use it, but not while holding a
/// Writer.
class Notes {
public:
    /// With no log, nothing is told.
    explicit Notes(EventLog* log) : log_(log) {}

    void add(const trace::Note& note) {
        const std::scoped_lock lock(mutex_);
        if (log_ != nullptr && told_.insert(note.text).second) log_->add(events::Note{note});
    }

private:
    EventLog* log_;
    std::mutex mutex_;
    std::set<std::string> told_;
};

}  // namespace pinscope::capture
