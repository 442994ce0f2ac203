#include "core/boost/trial.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <csignal>
#include <future>

#include "core/base/text.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "core/recorder/session.hpp"

namespace pinscope::boost {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int most_rounds = 1000;

/// First as Ctrl-C would, so that the program can tidy up.
class Stopper {
public:
    void stop(auto& program) {
        if (!asked_) program.send(SIGINT);
        asked_ = asked_.value_or(Clock::now());
        if (Clock::now() > *asked_ + 2s) program.send(SIGKILL);
    }

private:
    std::optional<Clock::time_point> asked_;
};

std::string end_of(const std::filesystem::path& log) {
    constexpr std::uint64_t most_bytes = 2000;
    const File file = File::open(log);
    const bool is_cut = file.size() > most_bytes;
    if (is_cut) lseek(file.descriptor(), -static_cast<off_t>(most_bytes), SEEK_END);
    const std::string text = file.read_rest();
    const auto first_line = is_cut ? trim(text).find('\n') + 1 : 0;
    return std::string(trim(text).substr(first_line));
}

class TrialRunner {
public:
    TrialRunner(const TrialPlan& plan, const TrialHooks& hooks)
        : plan_(&plan),
          hooks_(&hooks),
          input_start_(lseek(plan.input, 0, SEEK_CUR)),
          trial_{.command = plan.command.arguments, .date = utc_now(), .runs_planned = plan.runs()} {}

    Trial run() && {
        if (!plan_->predicts) trial_.why_no_recording = "no run was recorded";
        bool goes_on = !plan_->predicts || make(RunKind::recorded, "recording it, for the prediction");
        for (int round = 0; goes_on && round < plan_->rounds; ++round) {
            // Neither always finds the machine as the other left it.
            for (const bool is_boosted : {round % 2 == 1, round % 2 == 0}) {
                const RunKind kind = is_boosted ? RunKind::boosted : RunKind::plain;
                goes_on = goes_on &&
                          make(kind, fmt::format("round {} of {}, {}", round + 1, plan_->rounds, name(kind)));
            }
            if (goes_on) trial_.rounds.push_back(pair_);
        }
        return std::move(trial_);
    }

private:
    /// False if the trial ends with it.
    bool make(RunKind kind, const std::string& words) {
        if (is_cancelled()) return false;
        if (hooks_->so_far) hooks_->so_far(trial_);
        hooks_->progress(runs_++, words);
        const auto log = work_.path() / "output";
        std::filesystem::remove(log);
        const File output = File::create(log);
        const File nothing = File::open("/dev/null");
        lseek(plan_->input, input_start_, SEEK_SET);
        Command command = plan_->command;
        command.descriptors = {{STDIN_FILENO, plan_->input >= 0 ? plan_->input : nothing.descriptor()},
                               {STDOUT_FILENO, output.descriptor()},
                               {STDERR_FILENO, output.descriptor()}};
        command.own_process_group = true;
        command.unset.emplace_back(Settings::variable);

        ExitStatus status;
        switch (kind) {
            case RunKind::recorded: status = record(std::move(command)); break;
            case RunKind::plain: status = time(command, pair_.plain); break;
            case RunKind::boosted: status = time_boosted(std::move(command)); break;
        }
        if (is_cancelled()) return false;
        if (status.shell_code() != 0) trial_.failure = {runs_, kind, status, end_of(log)};
        return !trial_.failure;
    }

    bool is_cancelled() { return trial_.was_cancelled = trial_.was_cancelled || hooks_->should_cancel(); }

    ExitStatus time(const Command& command, Nanos& taken) {
        const auto start = Clock::now();
        ChildProcess program(command);
        // On a thread of its own, so that looking out for a cancel does not blur the time.
        auto end = std::async(std::launch::async, [pid = static_cast<id_t>(program.pid())] {
            siginfo_t how{};
            while (waitid(P_PID, pid, &how, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
            }
            return Clock::now();
        });
        for (Stopper stopper; end.wait_for(50ms) != std::future_status::ready;) {
            if (is_cancelled()) stopper.stop(program);
        }
        taken = end.get() - start;
        if (is_cancelled()) program.send(SIGKILL);  // For the rest of its group.
        return program.wait();
    }

    ExitStatus time_boosted(Command command) {
        Launch launch(plan_->boost);
        launch.apply_to(command);
        launch.use_calibration();
        const ExitStatus status = time(command, pair_.changed);
        const Totals totals = launch.totals();
        if (!trial_.totals || totals.taken().bytes > trial_.totals->taken().bytes) trial_.totals = totals;
        return status;
    }

    ExitStatus record(Command command) {
        Stopper stopper;
        const auto tick = [&](record::Recorder& session) {
            if (is_cancelled()) stopper.stop(session);
            return !trial_.was_cancelled;
        };
        record::Session session(
            {.command = std::move(command),
             .output = std::filesystem::absolute(work_.path() / "run.pinscope")},
            {.tell = [&](const std::string& text) { trial_.why_no_recording = text; }, .tick = tick});
        session.record();
        const ExitStatus status = session.wait();
        if (status.shell_code() != 0 || is_cancelled()) {
            trial_.why_no_recording = "the recorded run did not finish";
        } else if (!session.files().empty()) {
            judge(analysis::analyse(format::load(session.files())));
            if (trial_.recording && hooks_->recorded) hooks_->recorded(session.files().front());
        }
        return status;
    }

    void judge(analysis::Analysis analysed) {
        const analysis::RecordingAnalysis& recording = analysed.recording.value();
        if (!recording.trace().copies.empty() || !recording.trace().launches.empty()) {
            trial_.recording = std::move(analysed.recording);
            trial_.why_no_recording.clear();
        } else {
            trial_.why_no_recording = recording.trace().notes.empty()
                                          ? "the recorded run showed no work on a GPU"
                                          : recording.trace().notes.front().text;
        }
    }

    const TrialPlan* plan_;
    const TrialHooks* hooks_;
    off_t input_start_;
    TemporaryFolder work_{"pinscope-try"};
    Trial trial_;
    analysis::TimedPair pair_;
    int runs_ = 0;
};

}  // namespace

std::string_view name(RunKind kind) {
    return std::array{"recorded", "plain", "boosted"}.at(static_cast<std::size_t>(kind));
}

std::string TrialPlan::warning() const {
    return fmt::format(
        "The program will run {} times: {}plain and boosted in {}. Whatever it writes or sends, it will "
        "each time.",
        runs(), predicts ? "once recorded, and then " : "",
        counted(static_cast<std::uint64_t>(rounds), "round", "rounds"));
}

void TrialPlan::check() const {
    if (command.arguments.empty())
        throw InputError("name a program to try, as in: pinscope try -- python train.py");
    if (rounds < 1 || rounds > most_rounds)
        throw InputError(fmt::format("--rounds must be from 1 to {}", most_rounds));
    boost.check();
}

std::optional<analysis::PairedGain> Trial::gain() const {
    if (rounds.empty() || failure) return std::nullopt;
    auto gain = analysis::gain_over(rounds);
    using Verdict = analysis::PairedGain::Verdict;
    // It cannot be boost's doing.
    if (gain.verdict == Verdict::faster && totals.value().taken().copies == 0) gain.verdict = Verdict::level;
    return gain;
}

Trial run_trial(const TrialPlan& plan, const TrialHooks& hooks) {
    plan.check();
    static_cast<void>(Launch(plan.boost));
    return TrialRunner(plan, hooks).run();
}

}  // namespace pinscope::boost
