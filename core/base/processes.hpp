#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// What /proc says of other processes.
namespace pinscope {

struct ProcessStatus {
    pid_t pid = 0;
    std::string name;
    char state = '?';
    pid_t parent = 0;

    [[nodiscard]] bool is_runnable() const { return state == 'R'; }
    /// By a signal; a debugger's stop is not one.
    [[nodiscard]] bool is_stopped() const { return state == 'T'; }
    [[nodiscard]] bool has_ended() const { return state == 'Z' || state == 'X'; }
};

/// None once it is gone.
std::optional<ProcessStatus> status_of(pid_t pid);
/// From a process's or a thread's folder in /proc.
std::optional<ProcessStatus> status_in(const std::filesystem::path& folder);
bool is_stopped(pid_t pid);

/// Those that have not ended.
std::vector<ProcessStatus> all_processes();
/// Likewise, of one process group. It reads no other's status, which takes 50 ms where there are 2,000.
std::vector<ProcessStatus> members_of(pid_t group);

}  // namespace pinscope
