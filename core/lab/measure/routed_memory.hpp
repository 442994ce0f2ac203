#pragma once

#include <variant>

#include "core/lab/measure/workbench.hpp"
#include "core/model/lab/plan.hpp"

namespace pinscope::measure {

/// One array of a point, on both sides of the link.
struct Route {
    lab::Mode mode = lab::Mode::pageable;
    cuda::HostSpan existing{};  ///< The ordinary array that a program would already have.
    bool needs_device_memory = true;
    Bytes slack{};  ///< Allocated on the GPU past the array's end.

    cuda::HostSpan host{};
    cuda::DeviceSpan device{};
    cuda::DeviceSpan mapped{};  ///< Empty unless the mode is zero-copy.

    [[nodiscard]] bool is_copied() const { return !host.empty() && !lab::is_zero_copy(mode); }
    [[nodiscard]] cuda::DeviceSpan for_kernel() const { return lab::is_zero_copy(mode) ? mapped : device; }
};

/// The memory that some arrays need in their modes. Getting it and giving it back are timed.
class RoutedMemory {
public:
    struct Cost {
        Nanos host{};
        Nanos device{};
    };

    struct Costs {
        Cost allocating;
        Cost freeing;
    };

    RoutedMemory(Workbench& bench, std::vector<Route> routes);

    Cost allocate();
    Cost free();
    /// The median of a few tries, if they are quick. It leaves nothing allocated.
    Costs time_alone();
    /// Untimed, since a program does it once.
    void fill_pool();
    [[nodiscard]] std::span<const Route> routes() const { return routes_; }

private:
    using HostHolder = std::variant<cuda::PinnedBuffer, cuda::Registration, cuda::PinnedPool::Lease>;

    void allocate_host(Route& route);

    cuda::PinnedPool* pool_;
    std::vector<Route> routes_;
    std::vector<cuda::PageableBuffer> to_register_;
    std::vector<HostHolder> host_memory_;
    std::vector<cuda::DeviceBuffer> device_memory_;
};

/// The CPU would take seconds to read write-combined memory, so the GPU carries that over to `spare`.
cuda::ConstHostSpan quick_to_read(const Route& route, cuda::HostSpan spare, const cuda::Stream& stream);

Nanos time_of(const auto& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::steady_clock::now() - start;
}

}  // namespace pinscope::measure
