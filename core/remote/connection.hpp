#pragma once

#include "core/base/error.hpp"
#include "core/remote/link.hpp"
#include "core/remote/ssh.hpp"

namespace pinscope::remote {

/// The work had begun, and how it ended is not known.
class ConnectionLost : public GpuError {
public:
    using GpuError::GpuError;
};

/// One login: it puts this pinscope in the far side's cache unless it is there, and starts the agent for one
/// job.
class Connection {
public:
    /// Throws InputError if the machine cannot be reached, GpuError if it cannot run this build, or
    /// Cancelled.
    Connection(Target target, Watch watch);

    Link& link() { return *link_; }
    /// None if nothing came in that time. Throws the error that the job failed with, or ConnectionLost.
    std::optional<format::Chunk> receive(std::chrono::milliseconds patience);
    /// The user wants an end, and will not wait long for a far side that says nothing.
    void lose_patience();

private:
    void await_agent(const std::string& needs);
    [[noreturn]] void lose(const std::string& cause);

    Target target_;
    Watch watch_;
    Nanos timeout_ = link_timeout();
    std::optional<Ssh> ssh_;
    std::optional<Link> link_;
};

}  // namespace pinscope::remote
