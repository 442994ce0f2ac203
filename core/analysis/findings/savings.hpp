#pragma once

#include "core/analysis/finding.hpp"
#include "core/analysis/graph/replay.hpp"
#include "core/analysis/time_budget.hpp"

namespace pinscope::analysis {

/// What fixes would gain in wall time, each on top of those accepted before it.
class Savings {
public:
    struct Fix {
        Edits* edits = nullptr;
        Nanos most_gain{};  ///< If all that it shortens were waited for.
    };
    struct Shares {
        std::vector<Nanos> gains;  ///< They add up to what the fixes gain together.
        std::optional<UnseenLimit> limit;
        // Had no work begun late for no reason in the trace, as it does beside another process:
        double prompt_gain = 1;  ///< The share of the gains that would be left.
        double prompt_time = 1;  ///< The share of the steps' time.
    };

    Savings(const Subject& subject, const Schedule& schedule, const std::optional<TimeBudget>& budget);

    Shares share_out(std::span<const Fix> fixes);
    /// Those that were last shared out. It takes their edits.
    void accept(std::span<const Fix> fixes);

private:
    struct Outcome {
        Nanos gain{};
        bool leaves_a_later_job = false;
        std::vector<Nanos> ends;
    };

    [[nodiscard]] std::vector<const Edits*> accepted() const;
    /// On top of `all`, with which the jobs would end at `ends`.
    Outcome try_out(std::vector<const Edits*> all, std::span<const Nanos> ends, std::span<const Fix> fixes,
                    const std::function<bool(std::size_t)>& is_chosen);
    void allow_for_delays(std::span<const Fix> fixes, Nanos gain, Shares& shares);

    const Subject* subject_;
    const Schedule* schedule_;
    std::optional<Replay> replay_;  ///< Made when it is first needed.
    std::optional<UnseenLimit> limit_;
    Nanos unexplained_;  ///< Of the steady time.
    Nanos steady_time_;
    std::vector<Edits> accepted_;
    std::vector<Nanos> ends_;
    std::vector<Nanos> tried_ends_;
};

}  // namespace pinscope::analysis
