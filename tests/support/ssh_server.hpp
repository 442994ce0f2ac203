#pragma once

#include <csignal>

#include "tests/support/program.hpp"

namespace pinscope::test {

/// Empty if this machine has OpenSSH's server and client, and this build can measure.
std::string why_no_ssh();

/// OpenSSH's own server on the loopback address, with keys and a home of its own. Its host is "gpu".
class SshServer {
public:
    /// `far` is set for every login.
    explicit SshServer(const Environment& far);

    SshServer(const SshServer&) = delete;
    SshServer& operator=(const SshServer&) = delete;
    ~SshServer() { signal_connections(SIGKILL); }

    /// Gives `ssh` this server's settings in the place of the user's.
    [[nodiscard]] Environment client_environment() const;
    [[nodiscard]] std::filesystem::path home() const { return scratch_.folder() / "far home"; }
    [[nodiscard]] const Scratch& scratch() const { return scratch_; }

    /// Signals the server's side of every connection: SIGKILL closes them, and SIGSTOP is a network that has
    /// gone silent.
    void signal_connections(int signal) const;

private:
    Scratch scratch_;
    std::optional<Running> server_;
};

/// The names of the processes whose environment holds this text.
std::vector<std::string> processes_with(std::string_view text);

}  // namespace pinscope::test
