#pragma once

#include <variant>

#include "core/base/units.hpp"
#include "core/measure/host_arrays.hpp"
#include "core/measure/workbench.hpp"

namespace pinscope::measure {

/// One array of a point, on both sides of the link.
struct Route {
    lab::Mode mode = lab::Mode::pageable;
    cuda::HostSpan host{};
    cuda::DeviceSpan device{};  ///< Empty when a computing kernel works on mapped memory.
    cuda::DeviceSpan mapped{};  ///< Empty unless the mode is zero-copy.

    [[nodiscard]] bool is_copied() const { return !host.empty() && !lab::is_zero_copy(mode); }
    [[nodiscard]] cuda::DeviceSpan for_kernel() const { return lab::is_zero_copy(mode) ? mapped : device; }
};

/// The memory that one point needs in its mode. Getting it and giving it back are timed.
class PointBuffers {
public:
    struct Cost {
        Nanos host{};
        Nanos device{};
    };

    PointBuffers(Workbench& bench, const HostArrays& arrays, const lab::Case& asked);

    Cost allocate();
    Cost free();

    /// Puts the inputs where the pass will find them.
    void load_inputs() const;

    /// Spoils everything that a pass must write, so that an earlier pass's result cannot be taken for its
    /// own.
    void poison_results() const;

    /// Checks a finished pass against the CPU's answer.
    [[nodiscard]] std::optional<std::string> wrong_result() const;

    [[nodiscard]] std::span<const Route> inputs() const {
        return std::span(routes_).first(routes_.size() - 1);
    }
    [[nodiscard]] const Route& output() const { return routes_.back(); }

private:
    using HostHolder = std::variant<cuda::PinnedBuffer, cuda::Registration, cuda::PinnedPool::Lease>;

    void allocate_host(Route& route, cuda::HostSpan existing);

    Workbench* bench_;
    const HostArrays* arrays_;
    std::vector<Route> routes_;
    std::vector<HostHolder> host_memory_;
    std::vector<cuda::DeviceBuffer> device_memory_;
};

Nanos time_of(const auto& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::steady_clock::now() - start;
}

}  // namespace pinscope::measure
