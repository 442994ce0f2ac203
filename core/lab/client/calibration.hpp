#pragma once

#include "core/lab/client/measuring_process.hpp"

// A short sweep that prices fixes and tells boost where to start, kept in the user's cache for each machine,
// driver and GPU.
namespace pinscope::sweep {

/// A GPU, by the number that a process with that view has for it.
struct ChosenGpu {
    int device = 0;
    DeviceView view = DeviceView::of_this_process();
};

std::optional<lab::Run> kept_calibration(const ChosenGpu& gpu);

/// Measures and keeps it, unless another process has just done so and `afresh` is false.
/// None if it was cancelled. Throws GpuError.
std::optional<lab::Run> calibrate(const ChosenGpu& gpu, bool afresh, const ShouldCancel& should_cancel);

}  // namespace pinscope::sweep
