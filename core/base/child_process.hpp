#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace pinscope {

struct ExitStatus {
    int code = 0;
    int signal = 0;  ///< Non-zero when a signal ended the process.

    /// As a shell would report it.
    [[nodiscard]] int shell_code() const { return signal != 0 ? 128 + signal : code; }
    /// "exited with status 1", "was ended by signal 9 (Killed)".
    [[nodiscard]] std::string describe() const;
};

struct Command {
    std::vector<std::string> arguments{};
    std::map<std::string, std::string> environment{};  ///< Added to the inherited one.
    std::filesystem::path folder{};
    std::map<int, int> descriptors{};    ///< The child's descriptor, and ours that it should be.
    bool own_process_group = false;      ///< Keeps the terminal's Ctrl-C from reaching it.
    std::vector<std::string> unset{};    ///< Variables that it does not inherit.
    std::filesystem::path executable{};  ///< If it is not the first argument.
    /// Runs in the child, in our memory: it may make only async-signal-safe calls, and change no variable.
    /// With none, the child blocks no signal.
    std::function<void()> before_exec{};
};

/// A running program, found and started as `env` would. It is killed if it outlives this object.
class ChildProcess {
public:
    /// Throws InputError if the program cannot be started.
    explicit ChildProcess(const Command& command);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    [[nodiscard]] pid_t pid() const { return pid_; }

    /// Signals the process, or its whole group if it has its own.
    void send(int signal) const;
    ExitStatus wait();
    std::optional<ExitStatus> poll();

private:
    void reap(int options);

    pid_t pid_ = -1;
    bool own_process_group_;
    std::optional<ExitStatus> status_;
};

/// Runs it to its end. Throws InputError unless that is a success.
std::string output_of(Command command);

}  // namespace pinscope
