#pragma once

#include "core/lab/measure/host_arrays.hpp"
#include "core/lab/measure/routed_memory.hpp"

namespace pinscope::measure {

/// The arrays of one point of a built-in kernel.
class PointBuffers : public RoutedMemory {
public:
    PointBuffers(Workbench& bench, const HostArrays& arrays, const lab::Case& asked);

    /// Puts the inputs where the pass will find them.
    void load_inputs() const;
    /// Spoils everything that a pass must write, so that an earlier pass's result cannot be taken for its
    /// own.
    void poison_results() const;
    /// Checks a finished pass against the CPU's answer.
    [[nodiscard]] std::optional<std::string> wrong_result() const;

    [[nodiscard]] std::span<const Route> inputs() const { return routes().first(routes().size() - 1); }
    [[nodiscard]] const Route& output() const { return routes().back(); }

private:
    Workbench* bench_;
    const HostArrays* arrays_;
};

}  // namespace pinscope::measure
