#include "core/remote/ssh.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "core/base/error.hpp"
#include "core/base/processes.hpp"
#include "core/base/progress.hpp"
#include "core/base/readiness.hpp"
#include "core/base/text.hpp"

namespace pinscope::remote {
namespace {

using namespace std::chrono_literals;

Command ssh_command(const std::string& host, bool has_terminal) {
    // The login shell may be csh or fish, and is given nothing of the user's. A terminal would change the
    // bytes. The host's forwardings would open ports, and its RemoteCommand would be refused beside ours.
    Command command{.arguments = {"ssh", "-T", "-x", "-o", "ClearAllForwardings=yes", "-o",
                                  "RemoteCommand=none", "--", host, "echo pinscope-ready; exec sh"},
                    .own_process_group = has_terminal};
    if (!has_terminal) {
        command.before_exec = [] {
            const sigset_t none{};
            sigprocmask(SIG_SETMASK, &none, nullptr);
            setsid();
        };
    }
    return command;
}

}  // namespace

Ssh::Ssh(std::string host, Watch watch) : host_(std::move(host)), watch_(std::move(watch)) {
    if (host_.starts_with('-'))
        throw InputError("'" + host_ + "' is no host: ssh's options belong in ~/.ssh/config");
    // A socket, since it can be written with no risk of SIGPIPE.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw InputError("cannot open a socket: " + describe_errno(errno));
    input_ = {ends[0], "ssh's input"};
    {
        const File theirs(ends[1], "ssh's input");
        Pipe output = Pipe::open();
        Pipe remarks = Pipe::open();
        Command command = ssh_command(host_, watch_.has_terminal);
        command.descriptors = {{STDIN_FILENO, theirs.descriptor()},
                               {STDOUT_FILENO, output.writer.descriptor()},
                               {STDERR_FILENO, remarks.writer.descriptor()}};
        process_.emplace(command);
        output_ = std::move(output.reader);
        remarks_ = std::move(remarks.reader);
    }
    try {
        read_after("pinscope-ready", "cannot reach " + host_);
    } catch (const std::exception&) {
        process_->send(SIGINT);  // At a prompt, it turns the echo back on.
        await_exit(200ms);
        take_terminal_back();
        throw;
    }
    take_terminal_back();
    has_logged_in_ = true;
    last_remarks_.clear();  // A banner explains no later failure.
}

Ssh::~Ssh() {
    input_ = {};
    output_ = {};
    await_exit(1s);
}

void Ssh::await_exit(std::chrono::milliseconds patience) {
    for (const auto deadline = std::chrono::steady_clock::now() + patience;
         !process_->poll() && std::chrono::steady_clock::now() < deadline;)
        std::this_thread::sleep_for(2ms);
}

// Outside the foreground, ssh is stopped as it asks for a password or about a host key. Only then does it get
// the terminal, since a pager beside us may be using it.
void Ssh::lend_terminal_if_asked() {
    if (!watch_.has_terminal || !is_stopped(process_->pid())) return;
    if (!terminal_) {
        File terminal(open("/dev/tty", O_RDWR | O_CLOEXEC), "the terminal");
        // In the background, this stops us until we are brought forward.
        if (!terminal || tcsetpgrp(terminal.descriptor(), process_->pid()) != 0) return;
        terminal_ = std::move(terminal);
    }
    process_->send(SIGCONT);
}

void Ssh::take_terminal_back() {
    if (!terminal_) return;
    sigset_t stops{};
    sigset_t before{};
    sigaddset(&stops, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &stops, &before);
    tcsetpgrp(terminal_.descriptor(), getpgrp());
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    terminal_ = {};
    // That Ctrl-C was meant for us too.
    if (const auto status = process_->poll(); status && status->signal == SIGINT) std::raise(SIGINT);
}

void Ssh::pass_on_remarks() {
    constexpr std::size_t most_kept = 3;
    while (remarks_ && is_ready(remarks_.descriptor(), POLLIN)) {
        const std::string part = remarks_.read_some();
        if (part.empty()) remarks_ = {};
        unfinished_remark_ += part.empty() ? "\n" : part;
        for (std::size_t end = 0; (end = unfinished_remark_.find('\n')) != std::string::npos;
             unfinished_remark_.erase(0, end + 1)) {
            const std::string line(trim(std::string_view(unfinished_remark_).substr(0, end)));
            if (line.empty()) continue;
            if (last_remarks_.size() == most_kept) last_remarks_.erase(last_remarks_.begin());
            last_remarks_.push_back(line);
            if (watch_.tell) watch_.tell(host_ + ": " + line);
        }
    }
}

std::string Ssh::last_words() {
    await_exit(500ms);
    // They go in the error, and need not be told twice.
    const auto tell = std::exchange(watch_.tell, nullptr);
    pass_on_remarks();
    watch_.tell = tell;
    std::string words = join(last_remarks_, " ");
    if (words.ends_with('.')) words.pop_back();
    const auto status = process_->poll();
    return words.empty() && status ? "ssh " + status->describe() : words;
}

void Ssh::fail(std::string_view failure) {
    const std::string words = last_words();
    take_terminal_back();
    if (watch_.is_cancelled()) throw Cancelled();
    const bool may_have_asked = !has_logged_in_ && !watch_.has_terminal;
    throw InputError(fmt::format(
        "{}: {}{}", failure, words,
        may_have_asked ? fmt::format(". Try `ssh {}` in a terminal, where it can ask", shell_quoted(host_))
                       : ""));
}

bool Ssh::wait_for(const File& stream, short events) {
    pollfd state{.fd = stream.descriptor(), .events = events};
    if (watch_.is_cancelled()) throw Cancelled();
    if (poll(&state, 1, 50) > 0) return true;
    pass_on_remarks();
    lend_terminal_if_asked();
    return false;
}

void Ssh::write(std::string_view data, std::string_view failure) {
    while (!data.empty()) {
        if (!wait_for(input_, POLLOUT)) continue;
        const ssize_t sent = send(input_.descriptor(), data.data(), data.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0 && errno != EAGAIN && errno != EINTR) fail(failure);
        data.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
    }
}

std::string Ssh::read_after(std::string_view mark, std::string_view failure) {
    while (true) {
        const std::size_t start = unread_.find(mark);
        if (const std::size_t end = unread_.find('\n', start); end != std::string::npos) {
            std::string rest(
                trim(std::string_view(unread_).substr(start + mark.size(), end - start - mark.size())));
            unread_.erase(0, end + 1);
            pass_on_remarks();
            return rest;
        }
        if (start == std::string::npos)
            unread_.erase(0, unread_.size() - std::min(unread_.size(), mark.size()));
        if (!wait_for(output_, POLLIN)) continue;
        const std::string part = output_.read_some();
        if (part.empty()) fail(failure);
        unread_ += part;
    }
}

}  // namespace pinscope::remote
