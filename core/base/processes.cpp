#include "core/base/processes.hpp"

#include <unistd.h>

#include <sstream>

#include "core/base/file.hpp"

namespace pinscope {
namespace {

std::vector<ProcessStatus> living_processes(auto is_wanted) {
    std::vector<ProcessStatus> found;
    std::error_code problem;
    for (std::filesystem::directory_iterator entry("/proc", problem), end; entry != end;
         entry.increment(problem)) {
        const std::string name = entry->path().filename();
        if (name.find_first_not_of("0123456789") != std::string::npos) continue;
        const pid_t pid = std::stoi(name);
        if (!is_wanted(pid)) continue;
        if (auto status = status_of(pid); status && !status->has_ended()) found.push_back(std::move(*status));
    }
    return found;
}

}  // namespace

std::optional<ProcessStatus> status_in(const std::filesystem::path& folder) {
    const std::string line = try_read_file(folder / "stat").value_or("");
    // The name may hold anything, brackets too.
    const auto open = line.find('(');
    const auto close = line.rfind(')');
    if (close == std::string::npos) return std::nullopt;
    ProcessStatus status{.pid = std::stoi(line), .name = line.substr(open + 1, close - open - 1)};
    std::istringstream(line.substr(close + 1)) >> status.state >> status.parent;
    return status;
}

std::optional<ProcessStatus> status_of(pid_t pid) {
    return status_in("/proc/" + std::to_string(pid));
}

bool is_stopped(pid_t pid) {
    const auto status = status_of(pid);
    return status && status->is_stopped();
}

std::vector<ProcessStatus> all_processes() {
    return living_processes([](pid_t /*pid*/) { return true; });
}

std::vector<ProcessStatus> members_of(pid_t group) {
    return living_processes([&](pid_t pid) { return getpgid(pid) == group; });
}

}  // namespace pinscope
