#include "core/base/inheritance.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

namespace pinscope {
namespace {

bool was_sigchld_ignored = false;

/// The wrong way round, so that using it fails as it would if it were closed.
int open_useless(int stream) {
    return open("/dev/null", (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
}

}  // namespace

void settle_inheritance() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) open_useless(stream);
    }
    if (std::signal(SIGXFSZ, [](int /*number*/) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
    was_sigchld_ignored = std::signal(SIGCHLD, SIG_DFL) == SIG_IGN;
}

bool inherited_ignored_sigchld() {
    return was_sigchld_ignored;
}

void release_inherited_descriptors() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) {
        const int useless = open_useless(stream);
        dup3(useless, stream, O_CLOEXEC);
        close(useless);
    }
    close_inherited_from(STDERR_FILENO + 1);
}

void close_inherited_from(int first) {
    std::error_code problem;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", problem)) {
        // All of our own are closed on exec.
        const int descriptor = std::stoi(entry.path().filename());
        if (descriptor >= first && fcntl(descriptor, F_GETFD) == 0) close(descriptor);
    }
}

}  // namespace pinscope
