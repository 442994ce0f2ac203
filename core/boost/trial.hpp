#pragma once

#include "core/analysis/analysis.hpp"
#include "core/analysis/paired_gain.hpp"
#include "core/boost/launch.hpp"

// `pinscope try`: a program run plain and boosted, in turn.
namespace pinscope::boost {

enum class RunKind : std::uint8_t { recorded, plain, boosted };

std::string_view name(RunKind kind);

struct TrialPlan {
    Command command;
    Options boost{};
    int rounds = 5;
    bool predicts = true;  ///< With a recorded run first, which also warms the caches.
    int input = -1;  ///< A file that each run reads from where it stands now. With none, they read nothing.

    [[nodiscard]] int runs() const { return 2 * rounds + (predicts ? 1 : 0); }
    /// What the user must know before the first run.
    [[nodiscard]] std::string warning() const;
    /// Throws InputError.
    void check() const;
};

struct RunFailure {
    int run = 0;  ///< From 1. All before it exited with 0.
    RunKind kind = RunKind::plain;
    ExitStatus status;
    std::string output;  ///< Its end.
};

struct Trial {
    std::vector<std::string> command;
    std::string date;
    int runs_planned = 0;
    std::vector<analysis::TimedPair> rounds{};
    std::optional<Totals> totals{};  ///< Of the boosted run that took over most.
    std::optional<analysis::RecordingAnalysis> recording{};
    std::string why_no_recording{};
    std::optional<RunFailure> failure{};
    bool was_cancelled = false;
    std::string why_cut_short{};  ///< If it was not the user who cancelled it.
    std::string host{};           ///< Empty for this machine.

    /// None without a whole round, or if a run failed. It is no gain if boost took nothing over.
    [[nodiscard]] std::optional<analysis::PairedGain> gain() const;
};

struct TrialHooks {
    /// As each run starts, with the number of those that are over, and words such as "round 2 of 5, boosted".
    std::function<void(int, const std::string&)> progress;
    std::function<bool()> should_cancel;
    /// Just before `progress`.
    std::function<void(const Trial&)> so_far{};
    /// With the file that its `recording` is from.
    std::function<void(const std::filesystem::path&)> recorded{};
};

/// Throws InputError if the program cannot be started, and GpuError if this build cannot boost.
Trial run_trial(const TrialPlan& plan, const TrialHooks& hooks);

}  // namespace pinscope::boost
