#include "core/lab/measure/contest.hpp"

namespace pinscope::measure {
namespace {

using namespace std::chrono_literals;

/// Each point has one, so that a sweep takes about as long on any host.
Nanos allowance_for(Bytes size) {
    const auto up_to = [&](Bytes most) { return static_cast<Nanos::rep>(std::min(size, most).count >> 20U); };
    return 60ms + 1000us * up_to(64_MiB) + 550us * up_to(256_MiB);
}

lab::SamplingRule rule_for(Bytes size, std::ptrdiff_t modes, double share) {
    // A small pass wakes few threads.
    if (size < lab::disturbed_from) return {.turn = 100us, .warm_up = 100us, .most_time = 7ms * modes};
    const auto left = std::chrono::duration_cast<Nanos>(allowance_for(size) * share);
    return {.warm_up = 800us, .most_time = std::max<Nanos>(left, 30ms) * modes};
}

lab::PassTime timed_pass(Trial& trial, Bytes cached_below) {
    return while_measuring(trial.asked(), [&] {
        const Nanos preparing = time_of([&] {
            trial.prepare_pass();
            if (trial.asked().size >= cached_below) trial.evict_ordinary_arrays();
        });
        return lab::PassTime{.pass = time_of([&] { trial.run(); }), .preparing = preparing};
    });
}

}  // namespace

void Contest::enter(Entrant entrant, const lab::Footprint& need) {
    const Bytes size = entrant.front()->asked().size;
    by_size_[size].push_back(std::move(entrant));
    footprint_ = footprint_.beside(need);
}

double Contest::share_for_sampling() const {
    Nanos allowed{};
    for (const auto& [size, entrants] : by_size_) allowed += allowance_for(size) * std::ssize(entrants);
    // Finishing takes about half as long as setting up.
    return 1 - 1.5 * as_double(std::chrono::steady_clock::now() - began_) / as_double(allowed);
}

void Contest::play(Bytes cached_below, const Finish& finish) const {
    if (is_empty()) return;
    const double share = share_for_sampling();
    std::vector<lab::Comparison> comparisons;
    for (const auto& [size, entrants] : by_size_) {
        lab::Comparison& comparison = comparisons.emplace_back();
        comparison.rule = rule_for(size, std::ssize(entrants), share);
        for (const Entrant& entrant : entrants) {
            // A first pass loads code and touches pages, and its time says nothing.
            for (const auto& trial : entrant) timed_pass(*trial, cached_below);
            comparison.passes.emplace_back([&entrant, cached_below](std::size_t turn) {
                return timed_pass(*entrant[turn % entrant.size()], cached_below);
            });
        }
    }
    auto sampled = lab::sample_in_turns(comparisons);
    auto next = sampled.begin();
    for (const auto& [size, entrants] : by_size_) {
        for (const Entrant& entrant : entrants) finish(*entrant.front(), std::move(*next++));
    }
}

}  // namespace pinscope::measure
