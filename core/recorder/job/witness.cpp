#include "core/recorder/job/witness.hpp"

#include <poll.h>

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/base/install_paths.hpp"
#include "core/base/processes.hpp"
#include "core/recorder/job/signals.hpp"

namespace pinscope::record {

Witness::Witness(const std::vector<std::string>& words, std::optional<pid_t> member) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw Error("cannot open a local socket: " + describe_errno(errno));
    socket_ = {ends[0], "a witness"};
    const File theirs(ends[1], "a witness");
    // Its name lacks "pinscope", so that `pkill pinscope` picks the recorder alone, which passes the signal
    // on.
    Command command{.arguments = {"signal-witness", std::to_string(member.value_or(0)),
                                  std::to_string(getpid()), std::to_string(getpgrp())},
                    .descriptors = {{STDIN_FILENO, theirs.descriptor()}},
                    .own_process_group = member.has_value(),
                    .executable = helper_path("signal-witness"),
                    .before_exec = [all = all_signals()] { sigprocmask(SIG_SETMASK, &all, nullptr); }};
    command.arguments.insert(command.arguments.end(), words.begin(), words.end());
    process_.emplace(command);
}

bool Witness::take_reports() {
    // It and the recorder get a signal at the same moment, so an older report is of one that only it got.
    const auto too_old = Clock::now() - std::chrono::seconds(1);
    while (!reports_.empty() && reports_.front().time < too_old) reports_.pop_front();
    bool is_answered = false;
    while (const auto message = WitnessMessage::take_from(socket_.descriptor(), has_closed_)) {
        if (message->kind == WitnessMessage::Kind::signal)
            reports_.push_back({message->value, message->sender, Clock::now()});
        is_answered =
            is_answered || (message->kind == WitnessMessage::Kind::ping && message->value == pings_);
    }
    return is_answered;
}

bool Witness::also_got(int signal, pid_t sender) {
    constexpr int patience_ms = 2000;
    if (is_stopped(pid())) kill(pid(), SIGCONT);
    tell(WitnessMessage::Kind::ping, ++pings_);
    for (pollfd answer{.fd = descriptor(), .events = POLLIN};
         !take_reports() && !has_closed_ && poll(&answer, 1, patience_ms) > 0;) {
    }
    const auto same = std::ranges::find_if(
        reports_, [&](const Report& it) { return it.signal == signal && it.sender == sender; });
    if (same == reports_.end()) return false;
    reports_.erase(same);
    return true;
}

}  // namespace pinscope::record
