#include "core/base/child_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/file.hpp"

namespace pinscope {
namespace {

std::vector<char*> as_argv(std::vector<std::string>& words) {
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (auto& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

std::vector<std::string> environment_of(const Command& command) {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string text = *entry;
        const std::string name = text.substr(0, text.find('='));
        if (!command.environment.contains(name) && std::ranges::count(command.unset, name) == 0)
            entries.push_back(text);
    }
    for (const auto& [name, value] : command.environment)
        entries.push_back(fmt::format("{}={}", name, value));
    return entries;
}

/// In the child. Returns only if it fails, with the cause in errno.
void become(const Command& command, char* const* argv, char* const* envp) {
    for (const auto& [theirs, ours] : command.descriptors) {
        if ((ours == theirs ? fcntl(ours, F_SETFD, 0) : dup2(ours, theirs)) < 0) return;
    }
    if (!command.folder.empty() && chdir(command.folder.c_str()) != 0) return;
    if (command.own_process_group) setpgid(0, 0);
    if (command.before_exec) {
        command.before_exec();
    } else {
        const sigset_t none{};
        sigprocmask(SIG_SETMASK, &none, nullptr);
    }
    // Unlike posix_spawn, this gives a script with no #! line to the shell, and changes no signal's handling.
    execvpe(command.executable.empty() ? *argv : command.executable.c_str(), argv, envp);
}

/// The child borrows our memory until its exec: copying the page tables would be a fifth of `boost`'s start.
/// posix_spawn does the same, but cannot run `before_exec`.
pid_t start(const Command& command, char* const* argv, char* const* envp, int failure) {
    // NOLINTBEGIN(bugprone-unsafe-functions, clang-analyzer-*.vfork, clang-analyzer-unix.Vfork)
    if (const pid_t child = vfork(); child != 0) return child;
    become(command, argv, envp);
    const auto problem = static_cast<unsigned char>(errno);
    _exit(::write(failure, &problem, 1) == 1 ? 127 : 126);
    // NOLINTEND(bugprone-unsafe-functions, clang-analyzer-*.vfork, clang-analyzer-unix.Vfork)
}

}  // namespace

std::string ExitStatus::describe() const {
    if (signal == 0) return fmt::format("exited with status {}", code);
    return fmt::format("was ended by signal {} ({})", signal, strsignal(signal));
}

ChildProcess::ChildProcess(const Command& command) : own_process_group_(command.own_process_group) {
    auto arguments = command.arguments;
    auto environment = environment_of(command);
    const auto argv = as_argv(arguments);
    const auto envp = as_argv(environment);

    Pipe failure = Pipe::open();
    pid_ = start(command, argv.data(), envp.data(), failure.writer.descriptor());
    int problem = pid_ < 0 ? errno : 0;
    failure.writer = {};
    if (const std::string told = failure.reader.read_some(); !told.empty()) {
        problem = static_cast<unsigned char>(told.front());
        reap(0);
    }
    if (problem != 0)
        throw InputError(fmt::format("cannot start {}: {}", arguments.front(), describe_errno(problem)));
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

std::string output_of(Command command) {
    Pipe output = Pipe::open();
    command.descriptors[STDOUT_FILENO] = output.writer.descriptor();
    ChildProcess child(command);
    output.writer = {};
    std::string text = output.reader.read_rest();
    if (const ExitStatus status = child.wait(); status.shell_code() != 0)
        throw InputError(std::filesystem::path(command.arguments.front()).filename().string() + ' ' +
                         status.describe());
    return text;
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
