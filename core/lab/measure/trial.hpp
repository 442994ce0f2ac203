#pragma once

#include <fmt/core.h>

#include "core/cuda/error.hpp"
#include "core/lab/measure/pass_tracer.hpp"
#include "core/lab/measure/routed_memory.hpp"

namespace pinscope::measure {

/// One point while it is being measured, whoever wrote its kernel. It holds its memory until it is finished,
/// so that the modes of a size can take turns.
class Trial {
public:
    explicit Trial(lab::Case asked) : asked_(std::move(asked)) {}
    Trial(const Trial&) = delete;
    Trial& operator=(const Trial&) = delete;
    virtual ~Trial() = default;

    [[nodiscard]] const lab::Case& asked() const { return asked_; }

    /// What a pass needs, and is not charged for, when another mode has run since the last.
    virtual void prepare_pass() {}
    /// A large cache keeps more of an array with each pass, and makes the CPU's copies up to 1.6 times as
    /// fast.
    void evict_ordinary_arrays() const;
    /// One pass. Returns when the result is on the host.
    virtual void run() = 0;

    /// Splits the time into phases, runs the pass that is traced and checked, and frees the memory.
    /// Without `costs`, it gives the point those of its own memory.
    lab::Point finish(const lab::Timing& timing, PassTracer* tracer,
                      std::optional<RoutedMemory::Costs> costs);

protected:
    /// Allocates it, and times that.
    RoutedMemory& allocated(RoutedMemory& memory);

    virtual lab::Phases split(Nanos whole) = 0;
    /// Makes sure that an earlier pass's result cannot be taken for the next one's.
    virtual void reset() = 0;
    /// With all but its events.
    [[nodiscard]] virtual lab::TracedPass arrays() const = 0;
    /// Gives the point its payload, and what the last pass came to.
    virtual void check(lab::Point& point) = 0;

private:
    lab::Case asked_;
    RoutedMemory* timed_memory_ = nullptr;
    RoutedMemory::Cost allocating_;
};

/// Says which point an error of the GPU's came from.
auto while_measuring(const lab::Case& asked, const auto& work) {
    try {
        return work();
    } catch (const cuda::CudaError& error) {
        throw GpuError(fmt::format("while measuring {}: {}", asked.label(), error.what()));
    }
}

}  // namespace pinscope::measure
