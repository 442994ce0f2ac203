// signal-witness MEMBER RECORDER GROUP WORD...: reports the signals that it gets to `pinscope record`, on
// standard input's socket. The one outside the recorder's group also passes on what the recorder cannot
// catch, SIGSTOP and SIGKILL. MEMBER is then the pid of the one inside, and otherwise 0.
#include <poll.h>

#include <array>
#include <cstdio>
#include <thread>

#include "core/base/inheritance.hpp"
#include "core/base/processes.hpp"
#include "core/recorder/job/signals.hpp"
#include "core/recorder/job/witness_wire.hpp"

namespace {

using namespace pinscope;
using namespace std::chrono_literals;
using record::WitnessMessage;

constexpr auto look_interval = 50ms;
/// How long the member is given to die of a signal that killed the recorder, before that counts as the
/// recorder's alone.
constexpr auto time_to_die = 100ms;

bool has_gone(pid_t pid) {
    const auto status = status_of(pid);
    return !status || status->has_ended();
}

/// Keeps the recorder and the program stopped, running and dead together.
class Watch {
public:
    Watch(pid_t member, pid_t recorder, pid_t group)
        : recorder_(recorder), recorder_leads_(recorder == group), member_(member) {}

    void take(const WitnessMessage& message) {
        if (message.kind == WitnessMessage::Kind::program) program_ = message.value;
        if (message.kind == WitnessMessage::Kind::stopping) state_ = State::both_stopped;
        if (message.kind == WitnessMessage::Kind::running) state_ = State::running;
    }

    [[nodiscard]] bool is_recorder_stopped() const { return member_ != 0 && is_stopped(recorder_); }

    void follow_stop() {
        if (program_ == 0 || !is_recorder_stopped()) return;
        if (is_stopped(program_)) {
            state_ = State::both_stopped;
        } else if (state_ == State::both_stopped || has_gone(program_)) {
            // The program was continued or killed by its own pid.
            kill(recorder_, SIGCONT);
        } else if (state_ == State::running && is_stopped(recorder_)) {
            const pid_t target = is_stopped(member_) ? group_or_program() : program_;
            kill(target, SIGSTOP);
            state_ = State::stopping_program;
            // The job may have been continued while we looked.
            if (!is_stopped(recorder_)) kill(target, SIGCONT);
        }
    }

    /// Whoever started the recorder now takes the program for dead.
    void follow_death() const {
        if (program_ == 0) return;
        const pid_t group = group_or_program();
        kill(program_, SIGKILL);
        for (auto waited = 0ms; waited < time_to_die && !has_gone(member_); waited += 2ms)
            std::this_thread::sleep_for(2ms);
        if (group < 0 && has_gone(member_)) kill(group, SIGKILL);
    }

private:
    enum class State : std::uint8_t { running, stopping_program, both_stopped };

    /// A group of the program's own stands for the recorder's only if the recorder leads that.
    [[nodiscard]] pid_t group_or_program() const {
        return recorder_leads_ && getpgid(program_) == program_ ? -program_ : program_;
    }

    pid_t recorder_;
    bool recorder_leads_;
    pid_t member_;
    pid_t program_ = 0;
    State state_ = State::running;
};

void report_signals(const record::SignalReader& signals) {
    while (const auto signal = signals.next()) {
        WitnessMessage{WitnessMessage::Kind::signal, static_cast<int>(signal->ssi_signo),
                       static_cast<pid_t>(signal->ssi_pid)}
            .send_to(STDIN_FILENO);
    }
}

}  // namespace

int main(int count, char** arguments) {
    if (count < 4) {
        std::fputs("signal-witness: this is a helper: run `pinscope record`\n", stderr);
        return 2;
    }
    close_inherited_from(STDOUT_FILENO);
    const pid_t member = std::atoi(arguments[1]);
    const record::SignalReader signals;
    Watch watch(member, std::atoi(arguments[2]), std::atoi(arguments[3]));
    for (bool has_closed = false; !has_closed;) {
        std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN, 0}, {signals.descriptor(), POLLIN, 0}}};
        poll(watched.data(), watched.size(), member != 0 ? static_cast<int>(look_interval.count()) : -1);
        // Before the messages are read, so that they hold all that the recorder said before it stopped.
        const bool was_stopped = watch.is_recorder_stopped();
        report_signals(signals);
        while (const auto message = WitnessMessage::take_from(STDIN_FILENO, has_closed)) {
            watch.take(*message);
            if (message->kind != WitnessMessage::Kind::ping) continue;
            report_signals(signals);
            message->send_to(STDIN_FILENO);
        }
        if (was_stopped && !has_closed) watch.follow_stop();
    }
    // The recorder was killed: at any other end, it kills us first. The member stays to show that it was
    // spared.
    member != 0 ? watch.follow_death() : std::this_thread::sleep_for(5 * time_to_die);
    return 0;
}
