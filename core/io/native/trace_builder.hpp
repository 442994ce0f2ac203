#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "core/model/trace.hpp"

namespace pinscope::events {

inline constexpr std::string_view skipped_data =
    "A later pinscope wrote this file, and what this one does not know was skipped: update pinscope to see "
    "all of it.";

/// Joins the events of any number of processes, in any order, into one Trace.
class TraceBuilder {
public:
    TraceBuilder();
    TraceBuilder(const TraceBuilder&) = delete;
    TraceBuilder& operator=(const TraceBuilder&) = delete;
    ~TraceBuilder();

    /// Each process has a channel of its own. Throws InputError on malformed events.
    void add_events(std::uint64_t channel, std::string_view encoded, std::size_t invocation = 0);
    void note_skipped_data();
    [[nodiscard]] std::multimap<std::size_t, trace::Id<trace::Process>> processes_by_invocation() const;
    trace::Trace finish() &&;

private:
    class ProcessEvents;

    trace::Trace trace_;
    std::map<std::uint64_t, std::unique_ptr<ProcessEvents>> processes_;
};

/// The trace of one process.
trace::Trace decode_trace(std::string_view encoded);

}  // namespace pinscope::events
