#pragma once

#include "core/lab/client/measuring_process.hpp"

// A short sweep that prices fixes, kept in the user's cache for each machine, driver and GPU.
namespace pinscope::sweep {

std::optional<lab::Run> kept_calibration(int device);

/// Measures and keeps it, unless another process has just done so and `afresh` is false.
/// None if it was cancelled. Throws GpuError.
std::optional<lab::Run> calibrate(int device, bool afresh, const ShouldCancel& should_cancel);

}  // namespace pinscope::sweep
