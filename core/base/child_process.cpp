#include "core/base/child_process.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "core/base/error.hpp"

namespace pinscope {
namespace {

std::vector<char*> as_argv(std::vector<std::string>& words) {
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (auto& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string text = *entry;
        if (!added.contains(text.substr(0, text.find('=')))) entries.push_back(text);
    }
    for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
    return entries;
}

}  // namespace

std::string ExitStatus::describe() const {
    if (signal == 0) return fmt::format("exited with status {}", code);
    const char* name = sigdescr_np(signal);
    return fmt::format("was ended by signal {} ({})", signal, name != nullptr ? name : "unnamed");
}

ChildProcess::ChildProcess(const Command& command) : own_process_group_(command.own_process_group) {
    auto arguments = command.arguments;
    auto environment = environment_with(command.environment);
    const auto argv = as_argv(arguments);
    const auto envp = as_argv(environment);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const auto& [theirs, ours] : command.descriptors) {
        posix_spawn_file_actions_adddup2(&actions, ours, theirs);
    }
    if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    if (own_process_group_) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    const int problem = posix_spawnp(&pid_, argv.front(), &actions, &attributes, argv.data(), envp.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (problem != 0) {
        throw InputError(fmt::format("cannot start {}: {}", arguments.front(), describe_errno(problem)));
    }
}

ChildProcess::~ChildProcess() {
    send(SIGKILL);
    reap(0);
}

void ChildProcess::send(int signal) const {
    if (!status_) ::kill(own_process_group_ ? -pid_ : pid_, signal);
}

ExitStatus ChildProcess::wait() {
    reap(0);
    return status_.value_or(ExitStatus{});
}

std::optional<ExitStatus> ChildProcess::poll() {
    reap(WNOHANG);
    return status_;
}

void ChildProcess::reap(int options) {
    if (status_) return;
    int status = 0;
    pid_t reaped = 0;
    while ((reaped = ::waitpid(pid_, &status, options)) < 0 && errno == EINTR) {
    }
    if (reaped == 0) return;
    status_ = WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)}
                                  : ExitStatus{.code = WEXITSTATUS(status)};
}

}  // namespace pinscope
