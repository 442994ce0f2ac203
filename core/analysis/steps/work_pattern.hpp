#pragma once

#include "core/analysis/graph/thread_groups.hpp"

namespace pinscope::analysis {

/// The leading threads' calls that gave the GPU work, in order, as a text in which to look for what repeats.
class WorkPattern {
public:
    struct Item {
        Nanos issued{};
        Nanos done{};  ///< When this and all earlier work of the main stream was over.
        Nanos device_time_before{};
        trace::Id<trace::Call> call;
        std::uint32_t symbol = 0;  ///< The same for the same kernel, or for copies of one line, way and size.
    };
    using Places = std::vector<std::uint32_t>;

    WorkPattern(const trace::Trace& trace, const DependencyGraph& graph, const ThreadGroups& threads);

    [[nodiscard]] const std::vector<Item>& items() const { return items_; }
    /// The first item that was issued then or later.
    [[nodiscard]] std::uint32_t place_of(Nanos time) const;

    /// The share of the work, half by count and half by time, that lies between places about equally far
    /// apart.
    [[nodiscard]] double regular_share(const Places& places) const;

    /// Where each step begins, and then where the last one ends; empty if nothing repeats.
    [[nodiscard]] Places step_bounds() const;

private:
    [[nodiscard]] Places anchor() const;
    [[nodiscard]] std::uint32_t shared_before(std::uint32_t one, std::uint32_t other,
                                              std::uint32_t most) const;
    /// How many of the items from `first` to `middle` have their like from there to `end`.
    [[nodiscard]] std::uint32_t count_recurring(std::uint32_t first, std::uint32_t middle,
                                                std::uint32_t end) const;
    [[nodiscard]] std::uint32_t end_of_last_step(const Places& starts) const;

    std::vector<Item> items_;
    std::vector<bool> is_upload_;  ///< By symbol.
    std::vector<bool> is_graph_;
    Nanos device_time_{};
    mutable std::ptrdiff_t last_found_ = 0;
};

}  // namespace pinscope::analysis
