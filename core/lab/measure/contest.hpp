#pragma once

#include <map>

#include "core/lab/measure/trial.hpp"
#include "core/lab/plan/footprint.hpp"

namespace pinscope::measure {

/// The points that are in memory at once, and take turns.
class Contest {
public:
    /// One point's trials, alike but for their memory. Each turn goes to the next.
    using Entrant = std::vector<std::unique_ptr<Trial>>;
    using Finish = std::function<void(Trial&, lab::Sampled)>;

    void enter(Entrant entrant, const lab::Footprint& need);
    [[nodiscard]] bool is_empty() const { return by_size_.empty(); }
    [[nodiscard]] const lab::Footprint& footprint() const { return footprint_; }

    /// Samples them all, and then hands each point's first trial to `finish`.
    void play(Bytes cached_below, const Finish& finish) const;

private:
    /// What is left of the points' allowances after setting up and finishing, as a share of them.
    [[nodiscard]] double share_for_sampling() const;

    std::map<Bytes, std::vector<Entrant>> by_size_;
    lab::Footprint footprint_;
    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

}  // namespace pinscope::measure
